// Ranks keys with ballots. A subgroup wider than a team serves several teams at once, and narrower
// ones take turns at their team's counts. The narrowest that the device has is 2^`LANE_BITS` lanes.

const COUNTS_IN_CELL = 1u;
const RANKING_ROWS = COUNT_ROWS;
const TURNS = TEAM >> LANE_BITS;

// The lanes of this team that have `digit` too. For each `LANE_BITS` of the digits, every lane works
// out which lanes have its own number there, and each then asks the lane that its digit names.
fn peers_of(digit: u32, lanes: u32) -> u32 {
    let first_lane = select(0u, subgroup.lane / TEAM * TEAM, WIDE_SUBGROUPS_);
    var peers = 0xffffffffu >> (TEAM - lanes);
    @unroll for (var low = 0u; low < DIGIT_BITS; low += LANE_BITS) {
        var with_my_number = 0xffffffffu;
        @unroll for (var bit = 0u; bit < LANE_BITS; bit++) {
            if low + bit < DIGIT_BITS {
                let votes = ballot_((digit & (1u << (low + bit))) != 0u);
                with_my_number &= votes ^ (((subgroup.lane >> bit) & 1u) - 1u);
            }
        }
        peers &= subgroupShuffle(with_my_number, first_lane + (digit >> low) % (1u << LANE_BITS));
    }
    return peers;
}

// Reads a count, and the last of the peers then moves it on. Only barriers promise that one lane's
// read comes after another's write for an earlier row, and before its write for this one.
fn take_turn(cell: u32, below: u32, is_last: bool) -> u32 {
    workgroupBarrier();
    let place = atomicLoad(&cells[cell]) + below;
    workgroupBarrier();
    if is_last {
        atomicStore(&cells[cell], place + 1u);
    }
    return place;
}

// Takes the next place from the team's count of `digit`, in the order of the threads. All call it.
fn next_place(rank: u32, digit: u32) -> u32 {
    let lanes = select(min(subgroup.size, TEAM), TEAM, TURNS == 1u);
    let lane = subgroup.lane % TEAM;
    let peers = peers_of(digit, lanes);
    let below = countOneBits(peers & ((1u << lane) - 1u));
    let is_last = (peers >> lane) == 1u;
    let cell = count_cell(rank / TEAM, digit);
    if TURNS == 1u {
        return take_turn(cell, below, is_last);
    }
    var place = 0u;
    for (var turn = 0u; turn < TURNS; turn++) {
        let is_own = rank % TEAM / lanes == turn;
        place = select(place, take_turn(cell, below, is_last && is_own), is_own);
    }
    return place;
}
