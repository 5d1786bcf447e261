// The values form 16 rows of 16. One thread scans each row, then every thread adds up the rows
// before its own.

// Rows are 17 apart, so that the 16 scanning threads use different memory banks.
var<workgroup> SLOT_cells: array<u32, 272>;
var<workgroup> SLOT_rows: array<u32, 16>;

fn SLOT_rank(thread: Thread) -> u32 {
    return thread.local_index;
}

fn SLOT_exclusive(thread: Thread, value: u32) -> Scan {
    let rank = thread.local_index;
    let row = rank / 16u;
    SLOT_cells[rank + row] = value;
    workgroupBarrier();

    if rank < 16u {
        var sum = 0u;
        @unroll for (var column = 0u; column < 16u; column++) {
            let cell = SLOT_cells[rank * 17u + column];
            SLOT_cells[rank * 17u + column] = sum;
            sum += cell;
        }
        SLOT_rows[rank] = sum;
    }
    workgroupBarrier();

    // A thread next writes only its own cell, and rows only after a barrier, so none is needed here.
    var scan = Scan(SLOT_cells[rank + row], 0u);
    @unroll for (var other = 0u; other < 16u; other++) {
        scan.prefix += select(0u, SLOT_rows[other], other < row);
        scan.total += SLOT_rows[other];
    }
    return scan;
}
