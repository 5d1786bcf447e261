// Ranks keys with ballots. A subgroup wider than a team serves several teams at once, and narrower
// ones take turns at their team's counts. The narrowest that the device has is 2^`LANE_BITS` lanes.

const COUNTS_PER_CELL = 1u;
const RANKING_ROWS = COUNT_ROWS;
const TURNS = WARP >> LANE_BITS;

// The lanes of this team that have `digit` too. For each `LANE_BITS` of the digits, every lane works
// out which lanes have its own number there, and each then asks the lane that its digit names.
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

// Reads a count, and the last of the peers then moves it on. Only barriers promise that one lane's
// read comes after another's write for an earlier row, and before its write for this one.
fn load_and_advance(cell: u32, below: u32, is_last: bool) -> u32 {
    workgroupBarrier();
    let rank = atomicLoad(&cells[cell]) + below;
    workgroupBarrier();
    if is_last {
        atomicStore(&cells[cell], rank + 1u);
    }
    return rank;
}

// Takes the next place from the team's count of `digit`, in the order of the threads. All call it.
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
