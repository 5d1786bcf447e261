// Provides the size and number of tiles, to the counting and scatter kernels. They depend on the live
// count, which may be known only on the GPU.

// A small sort uses tiles of `SHORT_ROWS` rows, which spreads it over more workgroups.
fn has_short_tiles(count: u32) -> bool {
    return KEYS > SHORT_ROWS && count <= params.most_for_short_tiles;
}

fn rows_for(count: u32) -> u32 {
    return select(KEYS, SHORT_ROWS, has_short_tiles(count));
}

fn tiles_for(count: u32) -> u32 {
    let tile = rows_for(count) * RADIX;
    return (count + tile - 1u) / tile;
}

// Whether a sort of this many tiles uses the two-level look-back of `groups.wgsl`.
fn has_groups(tiles: u32) -> bool {
    return MOST_GROUPED_TILES > 0u && tiles <= MOST_GROUPED_TILES;
}
