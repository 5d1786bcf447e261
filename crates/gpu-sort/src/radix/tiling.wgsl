// How a sort's keys are cut into tiles. It follows the live count, which perhaps only the GPU knows.

// Few keys take short tiles, so that more workgroups share them.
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

// Whether a sort of this many tiles takes the shortcut of `groups.wgsl`.
fn has_groups(tiles: u32) -> bool {
    return MOST_GROUPED_TILES > 0u && tiles <= MOST_GROUPED_TILES;
}
