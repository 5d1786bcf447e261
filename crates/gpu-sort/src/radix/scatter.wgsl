// One pass of the sort, after Onesweep (Adinets and Merrill, 2022). A workgroup takes a tile of
// `keys_in`, orders it by digit in workgroup memory, and writes each digit's run to `keys_out` behind
// those of the earlier tiles. The values then go the same way.

// Where this thread's column of the ordered tile goes in the output.
var<private> destinations: array<u32, KEYS>;

fn main(thread: Thread, group: Workgroup) {
    let tiles = tiles_for(group.items);
    if group.index >= tiles {
        return;
    }
    let tile = take_tile_(thread, group, tiles);
    // Each call becomes code of its own, in which the rows are a constant.
    if !has_short_tiles(group.items) {
        scatter(thread, group, tile, KEYS);
    } else {
        scatter(thread, group, tile, SHORT_ROWS);
    }
}

fn scatter(thread: Thread, group: Workgroup, tile: u32, rows: u32) {
    let rank = scan_rank(thread);
    let size = min(group.items - tile * rows * RADIX, rows * RADIX);
    let first = tile * rows * RADIX + first_of(rank, rows);
    let end = tile * rows * RADIX + size;
    // Each test of this gives whole tiles a copy of the code that has no bounds checks.
    let is_whole = rows == KEYS && size == KEYS * RADIX;

    if is_whole {
        load_keys(first, end, rows, true);
    } else {
        load_keys(first, end, rows, false);
    }
    // Counting comes before ranking, so that later tiles can have the counts sooner.
    let count = count_digits(rank, rows, params.digit);
    publish_(tile, rank, count);
    add_to_group(tiles_for(group.items), tile, rank, count);
    let start = place_keys(thread, rows, params.digit, count);

    @unroll for (var window = 0u; window < KEYS; window += WINDOW) {
        if has_row(rows, window) {
            workgroupBarrier();
            deposit_keys(rows, window);
        }
        // The keys have left their registers, and the values can be on their way.
        if HAS_VALUES && window < rows && window + WINDOW >= rows {
            load_values(first, end, rows, is_whole);
        }
        if has_row(rows, window) {
            if window == 0u {
                // `before_` now leads from a place in the ordered tile to one in the output.
                look_back_(thread, group, rank, tile, count, starts[params.stage * RADIX + rank] - start);
            } else {
                workgroupBarrier();
            }
            if is_whole {
                write_keys(window, rows, rank, size, true);
            } else {
                write_keys(window, rows, rank, size, false);
            }
        }
    }

    @unroll for (var window = 0u; window < KEYS; window += WINDOW) {
        if HAS_VALUES && has_row(rows, window) {
            workgroupBarrier();
            deposit_values(rows, window);
            workgroupBarrier();
            if is_whole {
                write_values(window, rows, rank, size, true);
            } else {
                write_values(window, rows, rank, size, false);
            }
        }
    }
}

fn load_key(index: u32) -> Key {
    return keys_in[index];
}

fn load_values(first: u32, end: u32, rows: u32, is_whole: bool) {
    if params.make_indices != 0u {
        @unroll for (var row = 0u; row < KEYS; row++) {
            values[row] = first + row * TEAM;
        }
    } else if is_whole {
        @unroll for (var row = 0u; row < KEYS; row++) {
            values[row] = load_value(first + row * TEAM);
        }
    } else {
        @unroll for (var row = 0u; row < KEYS; row++) {
            if row < rows {
                values[row] = load_value(min(first + row * TEAM, end - 1u));
            }
        }
    }
}

fn write_keys(window: u32, rows: u32, rank: u32, size: u32, is_whole: bool) {
    @unroll for (var i = 0u; i < WINDOW; i++) {
        let row = window + i;
        if row < rows && (is_whole || row * RADIX + rank < size) {
            let key = deposited_key(i * RADIX + stagger(rank));
            destinations[row] = atomicLoad(&before_[digit_of(key, params.digit)]) + row * RADIX + rank;
            keys_out[destinations[row]] = key;
        }
    }
}

fn write_values(window: u32, rows: u32, rank: u32, size: u32, is_whole: bool) {
    @unroll for (var i = 0u; i < WINDOW; i++) {
        let row = window + i;
        if row < rows && (is_whole || row * RADIX + rank < size) {
            store_value(destinations[row], atomicLoad(&cells[i * RADIX + stagger(rank)]));
        }
    }
}

// What `look_back.wgsl` asks for. A digit is a channel.

fn stage_() -> u32 {
    return params.stage;
}

fn status_index_(tile: u32, digit: u32) -> u32 {
    return (tile + 1u) * RADIX + digit;
}

fn channels_() -> u32 {
    return params.digit.z + 1u;
}

fn first_search_(group: Workgroup, tile: u32, digit: u32) -> Search_ {
    if has_groups(tiles_for(group.items)) {
        return sum_by_groups(tiles_for(group.items), tile, digit);
    }
    return Search_(tile, 0u, false);
}

// A late tile is never the last one, so it is full, and no pass writes the keys that it reads.
fn recount_(thread: Thread, group: Workgroup, tile: u32) -> u32 {
    let rank = scan_rank(thread);
    let rows = rows_for(group.items);
    let first = tile * rows * RADIX + first_of(rank, rows);
    atomicStore(&before_[rank], 0u);
    workgroupBarrier();
    for (var row = 0u; row < rows; row++) {
        atomicAdd(&before_[digit_of(keys_in[first + row * TEAM], params.digit)], 1u);
    }
    workgroupBarrier();
    return atomicLoad(&before_[rank]);
}
