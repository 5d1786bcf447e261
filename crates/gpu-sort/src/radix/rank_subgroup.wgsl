// Ranks keys with ballots. A subgroup wider than a team serves several teams at once, and narrower
// ones take turns at their team's counts.

// The threads that hold one row of neighbouring keys.
fn row_width() -> u32 {
    return min(subgroup.size, TEAM);
}

fn team_ballot(vote: bool) -> u32 {
    return subgroupBallot(vote)[select(0u, subgroup.lane / TEAM, WIDE_SUBGROUPS)];
}

fn rank_keys(rank: u32) {
    let team = rank / TEAM;
    let lane = subgroup.lane % TEAM;
    let everyone = team_ballot(true);
    for (var turn = 0u; turn < TEAM; turn += row_width()) {
        if rank % TEAM - lane == turn {
            @unroll for (var row = 0u; row < KEYS; row++) {
                let digit = digit_of(keys[row], params.digit);
                var peers = everyone;
                @unroll for (var bit = 0u; bit < 8u; bit++) {
                    let is_set = (digit & (1u << bit)) != 0u;
                    peers &= team_ballot(is_set) ^ select(0xffffffffu, 0u, is_set);
                }
                let leader = firstLeadingBit(peers);
                let below = countOneBits(peers & ((1u << lane) - 1u));
                var earlier = 0u;
                if lane == leader {
                    earlier = atomicAdd(&cells[count_cell(team, digit)], (below + 1u) << count_shift(team));
                }
                // No lane passes this before the leaders have added, which keeps the rows in order.
                earlier = subgroupShuffle(earlier, subgroup.lane - lane + leader);
                places[row] = unpack_count(earlier, team) + below;
            }
        }
        workgroupBarrier();
    }
}
