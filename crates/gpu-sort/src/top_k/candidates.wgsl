// For `compact.wgsl`: copies the items of `keys` whose rank is at most `selection[0].last` to
// `candidate_keys`, and their indices to `candidate_indices`.

fn key_(index: u32) -> u32 {
    let rank = rank_of(keys[index], index);
    let last = selection[0].last;
    let is_kept = select(rank.x < last.x, rank.y <= last.y, rank.x == last.x);
    return select(params.invalid_key, ~params.invalid_key, is_kept);
}

fn keep_(place: u32, index: u32, key: u32) {
    candidate_keys[place] = keys[index];
    candidate_indices[place] = index;
}
