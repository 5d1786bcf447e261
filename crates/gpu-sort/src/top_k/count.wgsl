// For `histogram.wgsl`: counts this level's digit, over the items of `keys` that match the digits
// already decided in `selection`.

fn is_wanted_() -> bool {
    return params.level.is_first != 0u || selection[0].is_done == 0u;
}

fn bin_(index: u32) -> u32 {
    let level = params.level;
    let rank = rank_of(keys[index], index);
    let digit = (select(rank.x, rank.y, level.word == 1u) >> level.shift) & level.mask;
    return select(params.bin_count_, digit, all(((rank ^ selection[0].last) & level.known) == vec2u()));
}
