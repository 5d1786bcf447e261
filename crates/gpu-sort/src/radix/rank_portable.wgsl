// Ranks keys with workgroup memory alone. Each team has a mask for each digit, below the counts, in
// which a thread sets its own bit.

// The threads that hold one row of neighbouring keys.
fn row_width() -> u32 {
    return TEAM;
}

fn rank_keys(rank: u32) {
    let team = rank / TEAM;
    let own_bit = 1u << (rank % TEAM);
    @unroll for (var row = 0u; row < KEYS; row++) {
        let digit = digit_of(keys[row], params.digit);
        atomicXor(&cells[COUNT_ROWS + team][digit], own_bit);
        workgroupBarrier();

        let peers = atomicLoad(&cells[COUNT_ROWS + team][digit]);
        let below = countOneBits(peers & (own_bit - 1u));
        places[row] = unpack_count(atomicLoad(&cells[team / 2u][digit]), team) + below;
        workgroupBarrier();

        // Exclusive-or clears these bits whether or not the next row's have been set yet.
        if below == 0u {
            atomicXor(&cells[COUNT_ROWS + team][digit], peers);
            atomicAdd(&cells[team / 2u][digit], pack_count(countOneBits(peers), team));
        }
    }
}
