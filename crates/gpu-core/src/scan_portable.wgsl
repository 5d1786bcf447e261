// Provides `SLOT_rank` and `SLOT_exclusive`, a prefix sum over a workgroup of 256 threads, with only
// workgroup memory and barriers. It expects `Thread` and `Scan` to be declared.
//
// The values form a square. One thread scans each row, then every thread adds up the totals of the
// rows before its own.

const SLOT_SIDE_ = 16u;
// One cell of padding after each row puts the scanning threads in different memory banks.
const SLOT_PITCH_ = SLOT_SIDE_ + 1u;

var<workgroup> SLOT_cells: array<u32, SLOT_SIDE_ * SLOT_PITCH_>;
// The total of each row.
var<workgroup> SLOT_rows: array<u32, SLOT_SIDE_>;

fn SLOT_rank(thread: Thread) -> u32 {
    return thread.local_index;
}

fn SLOT_exclusive(thread: Thread, value: u32) -> Scan {
    let rank = thread.local_index;
    let row = rank / SLOT_SIDE_;
    SLOT_cells[rank + row] = value;
    workgroupBarrier();

    if rank < SLOT_SIDE_ {
        var sum = 0u;
        @unroll for (var column = 0u; column < SLOT_SIDE_; column++) {
            let cell = SLOT_cells[rank * SLOT_PITCH_ + column];
            SLOT_cells[rank * SLOT_PITCH_ + column] = sum;
            sum += cell;
        }
        SLOT_rows[rank] = sum;
    }
    workgroupBarrier();

    // No barrier is needed after these reads: before its first barrier, a following scan writes only
    // the thread's own cell.
    var scan = Scan(SLOT_cells[rank + row], 0u);
    @unroll for (var other = 0u; other < SLOT_SIDE_; other++) {
        scan.prefix += select(0u, SLOT_rows[other], other < row);
        scan.total += SLOT_rows[other];
    }
    return scan;
}
