// Provides the masks of `round.wgsl` with subgroup shuffles, which saves two barriers a round.
//
// The lines of a word's splats are a matrix of 32×32 bits, with a row in each thread. Rotating its rows,
// then its columns, then its rows again transposes it. Columns rotate only within a group of `LANES`
// threads, where `LANES` is 2^`LANE_BITS` and no subgroup is narrower. With fewer than 32, each group
// ends up with a part of every mask.

var<workgroup> transposed: array<array<u32, 32>, WORDS>;

fn thread_rank(thread: Thread) -> u32 {
    return subgroup.index * subgroup.size + subgroup.lane;
}

fn begin_masks(word: u32, bit: u32, lines: u32) {
    var row = rotate_left(lines, 32u - bit);
    // Column n moves down n rows: by 1 if n is odd, then by 2 if n / 2 is odd, and so on.
    @unroll for (var level = 0u; level < LANE_BITS; level++) {
        let above = subgroup.lane / LANES * LANES + (bit - (1u << level)) % LANES;
        row = (row & ALTERNATING[level]) | (subgroupShuffle(row, above) & ~ALTERNATING[level]);
    }
    transposed[word][bit] = rotate_left(reverseBits(row), bit + 1u);
}

fn finish_masks(word: u32, bit: u32) {}

fn mask_of(word: u32, line: u32) -> u32 {
    const GROUP_BITS = 0xffffffffu >> (32u - LANES);
    var mask = 0u;
    @unroll for (var first = 0u; first < 32u; first += LANES) {
        let row = first + line % LANES;
        mask |= rotate_left(transposed[word][row], line - row) & (GROUP_BITS << first);
    }
    return mask;
}
