// Provides `next_rank` for `tile.wgsl`, without subgroups. Threads with equal digits find each other
// through a bit mask for each warp and digit, which follows the counters in `cells`.

// Two warps' counters share a cell, which leaves room for the masks at WebGPU's default limits.
const COUNTS_PER_CELL = 2u;
const RANKING_ROWS = COUNT_ROWS + WARPS;

// Returns the rank of this thread's key in the next row, and advances its warp's counter for `digit`.
// Equal digits are ranked in thread order. All threads must call it.
fn next_rank(tid: u32, digit: u32) -> u32 {
    let warp = tid / WARP;
    let mask = (COUNT_ROWS + warp) * RADIX + digit;
    let own_bit = 1u << (tid % WARP);
    atomicXor(&cells[mask], own_bit);
    workgroupBarrier();

    let peers = atomicLoad(&cells[mask]);
    let below = countOneBits(peers & (own_bit - 1u));
    let rank = load_count(warp, digit) + below;
    workgroupBarrier();

    // The first peer updates for all. Exclusive-or clears this row's bits even if other threads have
    // already set theirs for the next row.
    if below == 0u {
        atomicXor(&cells[mask], peers);
        atomicAdd(&cells[count_cell(warp, digit)], pack_count(countOneBits(peers), warp));
    }
    return rank;
}
