// Ranks keys with workgroup memory alone. Each team has a mask for each digit, below the counts, in
// which a thread sets its own bit.

// Two teams' counts share a cell, which leaves room for the masks at WebGPU's default limits.
const COUNTS_IN_CELL = 2u;
const RANKING_ROWS = COUNT_ROWS + TEAMS;

// The threads that hold one row of neighbouring keys.
fn row_width() -> u32 {
    return TEAM;
}

fn rank_keys(rank: u32) {
    let team = rank / TEAM;
    let masks = (COUNT_ROWS + team) * RADIX;
    let own_bit = 1u << (rank % TEAM);
    @unroll for (var row = 0u; row < KEYS; row++) {
        let digit = digit_of(keys[row], params.digit);
        atomicXor(&cells[masks + digit], own_bit);
        workgroupBarrier();

        let peers = atomicLoad(&cells[masks + digit]);
        let below = countOneBits(peers & (own_bit - 1u));
        places[row] = load_count(team, digit) + below;
        workgroupBarrier();

        // Exclusive-or clears these bits whether or not the next row's have been set yet.
        if below == 0u {
            atomicXor(&cells[masks + digit], peers);
            atomicAdd(&cells[count_cell(team, digit)], pack_count(countOneBits(peers), team));
        }
    }
}
