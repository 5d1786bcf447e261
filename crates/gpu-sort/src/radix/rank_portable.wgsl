// Ranks keys with workgroup memory alone. Each team has a mask for each digit, below the counts, in
// which a thread sets its own bit.

// Two teams' counts share a cell, which leaves room for the masks at WebGPU's default limits.
const COUNTS_PER_CELL = 2u;
const RANKING_ROWS = COUNT_ROWS + WARPS;

// Takes the next place from the team's count of `digit`, in the order of the threads. All call it.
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

    // Exclusive-or clears these bits whether or not the next row's have been set yet.
    if below == 0u {
        atomicXor(&cells[mask], peers);
        atomicAdd(&cells[count_cell(warp, digit)], pack_count(countOneBits(peers), warp));
    }
    return rank;
}
