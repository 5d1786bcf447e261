// Ranks keys with ballots. A subgroup wider than a team serves several teams at once, and narrower
// ones take turns at their team's counts.

const COUNTS_IN_CELL = 1u;
const RANKING_ROWS = COUNT_ROWS;

// The threads that hold one row of neighbouring keys.
fn row_width() -> u32 {
    return min(subgroup.size, TEAM);
}

fn rank_keys(rank: u32) {
    if subgroup.size >= TEAM {
        rank_rows(rank);
    } else {
        for (var turn = 0u; turn < TEAM / subgroup.size; turn++) {
            if rank % TEAM / subgroup.size == turn {
                rank_rows(rank);
            }
            workgroupBarrier();
        }
    }
}

// The lanes of this thread's row whose digit has the same `bit` as this one's.
fn agreeing(digit: u32, bit: u32) -> u32 {
    let is_set = (digit & (1u << bit)) != 0u;
    return ballot_(is_set) ^ select(0xffffffffu, 0u, is_set);
}

fn rank_rows(rank: u32) {
    let team = rank / TEAM;
    let lane = rank % row_width();
    @unroll for (var row = 0u; row < KEYS; row++) {
        let digit = digit_of(keys[row], params.digit);
        var peers = 0xffffffffu >> (TEAM - row_width());
        @unroll for (var bit = 0u; bit < 7u; bit++) {
            peers &= agreeing(digit, bit);
        }
        // No lane passes a ballot alone, so this comes after the last row's stores and before this row's.
        let earlier = load_count(team, digit);
        peers &= agreeing(digit, 7u);

        places[row] = earlier + countOneBits(peers & ((1u << lane) - 1u));
        if (peers >> lane) == 1u {
            atomicStore(&cells[count_cell(team, digit)], places[row] + 1u);
        }
    }
}
