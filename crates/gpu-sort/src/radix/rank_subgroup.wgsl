// Ranks keys with ballots. A subgroup wider than a team serves several teams at once, and narrower
// ones take turns at their team's counts.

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

fn rank_rows(rank: u32) {
    let team = rank / TEAM;
    let lane = rank % row_width();
    @unroll for (var row = 0u; row < KEYS; row++) {
        let digit = digit_of(keys[row], params.digit);
        var peers = 0xffffffffu >> (TEAM - row_width());
        @unroll for (var bit = 0u; bit < 8u; bit++) {
            let is_set = (digit & (1u << bit)) != 0u;
            peers &= ballot_(is_set) ^ select(0xffffffffu, 0u, is_set);
        }
        let leader = firstLeadingBit(peers);
        let below = countOneBits(peers & ((1u << lane) - 1u));
        var earlier = 0u;
        if lane == leader {
            earlier = atomicAdd(&cells[team / 2u][digit], pack_count(below + 1u, team));
        }
        // No lane passes this before the leaders have added, which keeps the rows in order.
        earlier = subgroupShuffle(earlier, select(0u, subgroup.lane - lane, WIDE_SUBGROUPS_) + leader);
        places[row] = unpack_count(earlier, team) + below;
    }
}
