// Provides the masks of `round.wgsl` through workgroup memory: each thread reads the lines of all 32
// splats of its word, and makes the mask of one line.

// First the lines of each splat, rotated left by its bit, and then the mask of each line. With two
// arrays, fewer tiles would fit in workgroup memory.
var<workgroup> masks: array<array<u32, 32>, WORDS>;

fn thread_rank(thread: Thread) -> u32 {
    return thread.local_index;
}

fn begin_masks(word: u32, bit: u32, lines: u32) {
    masks[word][bit] = rotate_left(lines, bit);
}

fn finish_masks(word: u32, bit: u32) {
    let mask = reaching(word, bit);
    workgroupBarrier();
    masks[word][bit] = mask;
    workgroupBarrier();
}

fn mask_of(word: u32, line: u32) -> u32 {
    return masks[word][line];
}

// Which of the 32 splats of a word reach a line.
//
// Each splat has the bit for that line in another place, so their lines can be merged in pairs with
// one instruction each: first by single bits in turn, then by twos, and so on.
fn reaching(word: u32, line: u32) -> u32 {
    var merged: array<u32, 32>;
    @unroll for (var i = 0u; i < 32u; i++) {
        merged[i] = masks[word][i];
    }
    @unroll for (var level = 0u; level < 5u; level++) {
        let from_first = rotate_left(ALTERNATING[level], line);
        @unroll for (var i = 0u; i < 16u; i++) {
            if i < (16u >> level) {
                merged[i] = (merged[2u * i] & from_first) | (merged[2u * i + 1u] & ~from_first);
            }
        }
    }
    return rotate_left(merged[0], 32u - line);
}
