// Provides `next_rank` for `tile.wgsl`, by warp-level multi-split with ballots. A subgroup wider than a
// warp holds several warps. Narrower subgroups take turns at their warp's counters. The device's
// narrowest subgroup has 2^`LANE_BITS` lanes.

const COUNTS_PER_CELL = 1u;
const RANKING_ROWS = COUNT_ROWS;
const TURNS = WARP >> LANE_BITS;

// The mask of the lanes whose digit equals this lane's, like CUDA's `__match_any_sync`.
//
// The digit is matched `LANE_BITS` bits at a time. From one ballot for each bit, lane n builds the mask
// of the lanes in which those bits equal n. Each lane then fetches the mask for its own bits with a
// shuffle.
fn match_digit(digit: u32, lanes: u32) -> u32 {
    let first_lane = select(0u, subgroup.lane / WARP * WARP, WIDE_SUBGROUPS_);
    var peers = 0xffffffffu >> (WARP - lanes);
    @unroll for (var low = 0u; low < DIGIT_BITS; low += LANE_BITS) {
        var matching_my_lane = 0xffffffffu;
        @unroll for (var bit = 0u; bit < LANE_BITS; bit++) {
            if low + bit < DIGIT_BITS {
                let votes = ballot_((digit & (1u << (low + bit))) != 0u);
                matching_my_lane &= votes ^ (((subgroup.lane >> bit) & 1u) - 1u);
            }
        }
        peers &= subgroupShuffle(matching_my_lane, first_lane + (digit >> low) % (1u << LANE_BITS));
    }
    return peers;
}

// Returns the counter in `cell` plus `below`, the number of peers in lower lanes. The last peer then
// stores the advanced counter. WGSL does not promise that lanes run in lockstep, so barriers put every
// load after the previous row's store and before this row's.
fn load_and_advance(cell: u32, below: u32, is_last: bool) -> u32 {
    workgroupBarrier();
    let rank = atomicLoad(&cells[cell]) + below;
    workgroupBarrier();
    if is_last {
        atomicStore(&cells[cell], rank + 1u);
    }
    return rank;
}

// Returns the rank of this thread's key in the next row, and advances its warp's counter for `digit`.
// Equal digits are ranked in thread order. All threads must call it.
fn next_rank(tid: u32, digit: u32) -> u32 {
    let lanes = select(min(subgroup.size, WARP), WARP, TURNS == 1u);
    let lane = subgroup.lane % WARP;
    let peers = match_digit(digit, lanes);
    let below = countOneBits(peers & ((1u << lane) - 1u));
    let is_last = (peers >> lane) == 1u;
    let cell = count_cell(tid / WARP, digit);
    if TURNS == 1u {
        return load_and_advance(cell, below, is_last);
    }
    var rank = 0u;
    for (var turn = 0u; turn < TURNS; turn++) {
        let is_own = tid % WARP / lanes == turn;
        rank = select(rank, load_and_advance(cell, below, is_last && is_own), is_own);
    }
    return rank;
}
