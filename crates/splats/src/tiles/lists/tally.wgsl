// Counts the boxes that lie in each line, and writes the counts to `offsets`. A workgroup takes
// `BLOCKS_AT_ONCE` blocks, which is 1 or 2. Each has its share of the threads, and 16 bits of every counter.
//
// Only the lines where boxes begin and end are marked, so a huge box costs no more than a small one.

const THREADS_PER_BLOCK = 256u / BLOCKS_AT_ONCE;
const BOXES_PER_THREAD = BLOCK / THREADS_PER_BLOCK;

var<workgroup> begun: array<atomic<u32>, 256>;
var<workgroup> ended: array<atomic<u32>, 257>;

// Every thread calls this first, and `write_counts` last.
fn clear_counts(rank: u32) {
    atomicStore(&begun[rank], 0u);
    atomicStore(&ended[rank], 0u);
    workgroupBarrier();
}

fn count_box(rank: u32, box: u32) {
    let one = 1u << (rank / THREADS_PER_BLOCK * 16u);
    let lines = lines_of(box);
    if lines.x < lines.y {
        atomicAdd(&begun[lines.x], one);
        atomicAdd(&ended[lines.y], one);
    }
}

fn write_counts(thread: Thread, first_block: u32) {
    workgroupBarrier();
    let line = scan_rank(thread);
    let change = atomicLoad(&begun[line]) - atomicLoad(&ended[line]);
    let counts = scan_exclusive(thread, change).prefix + change;
    if line < params.lines {
        @unroll for (var i = 0u; i < BLOCKS_AT_ONCE; i++) {
            offsets[line * params.stride + first_block + i] = (counts >> (16u * i)) & 0xffffu;
        }
    }
}
