// Provides `ballot_`: a 32-bit ballot of this thread's subgroup, or of its own 32 lanes in a wider one.
fn ballot_(vote: bool) -> u32 {
    return subgroupBallot(vote)[select(0u, subgroup.lane / 32u, WIDE_SUBGROUPS_)];
}
