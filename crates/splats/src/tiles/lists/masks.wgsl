// Ranks 256 boxes, one to a thread, within every line that they reach. It needs `LINES` and `params.lines`.
//
// Each line gets a mask in workgroup memory, with a bit for each box that lies in it. The bits below a
// box's own then count the boxes ahead of it in that line.

const WORDS = 8u;
// After a line's mask come a byte for each of its words, with the number of bits in the earlier ones,
// and then the place of the line's first box.
const EARLIER = WORDS;
const FIRST_PLACE = WORDS + 2u;
const CELLS = WORDS + 3u;

var<workgroup> table: array<array<atomic<u32>, CELLS>, LINES>;

fn count_line(line: u32, first_place: u32) -> u32 {
    var count = 0u;
    var earlier = vec2u();
    @unroll for (var word = 0u; word < WORDS; word++) {
        earlier[word / 4u] |= count << (word % 4u * 8u);
        count += countOneBits(atomicLoad(&table[line][word]));
    }
    atomicStore(&table[line][EARLIER], earlier.x);
    atomicStore(&table[line][EARLIER + 1u], earlier.y);
    atomicStore(&table[line][FIRST_PLACE], first_place);
    return count;
}

// Every thread calls this with the lines of its box, and the first place of the line `rank`. It returns
// how many boxes lie in that line.
fn make_masks(rank: u32, span: vec2u, first_place: u32) -> u32 {
    if rank < LINES {
        @unroll for (var word = 0u; word < WORDS; word++) {
            atomicStore(&table[rank][word], 0u);
        }
    }
    workgroupBarrier();
    for (var line = span.x; line < span.y; line++) {
        atomicXor(&table[line][rank / 32u], 1u << (rank % 32u));
    }
    workgroupBarrier();
    var count = 0u;
    if rank < params.lines {
        count = count_line(rank, first_place);
    }
    workgroupBarrier();
    return count;
}

fn place_in(line: u32, rank: u32) -> u32 {
    let word = rank / 32u;
    let earlier = (atomicLoad(&table[line][EARLIER + word / 4u]) >> (word % 4u * 8u)) & 255u;
    let below = atomicLoad(&table[line][word]) & ((1u << (rank % 32u)) - 1u);
    return atomicLoad(&table[line][FIRST_PLACE]) + earlier + countOneBits(below);
}
