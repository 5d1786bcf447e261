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
    let tid = scan_rank(thread);
    let size = min(group.items - tile * rows * RADIX, rows * RADIX);
    let first = tile * rows * RADIX + first_index(tid, rows);
    let end = tile * rows * RADIX + size;
    // Each test of this gives whole tiles a copy of the code that has no bounds checks.
    let is_full = rows == KEYS && size == KEYS * RADIX;

    if is_full {
        load_keys(first, end, rows, true);
    } else {
        load_keys(first, end, rows, false);
    }
    // Counting comes before ranking, so that later tiles can have the counts sooner.
    let count = count_digits(tid, rows, params.digit);
    publish_(tile, tid, count);
    add_to_group(tiles_for(group.items), tile, tid, count);
    let start = rank_keys(thread, rows, params.digit, count);

    @unroll for (var window = 0u; window < KEYS; window += WINDOW) {
        if has_row(rows, window) {
            workgroupBarrier();
            exchange_keys(rows, window);
        }
        // The keys have left their registers, and the values can be on their way.
        if HAS_VALUES && window < rows && window + WINDOW >= rows {
            load_values(first, end, rows, is_full);
        }
        if has_row(rows, window) {
            if window == 0u {
                // `prefix_` now leads from a place in the ordered tile to one in the output.
                look_back_(thread, group, tid, tile, count, starts[params.stage * RADIX + tid] - start);
            } else {
                workgroupBarrier();
            }
            if is_full {
                write_keys(window, rows, tid, size, true);
            } else {
                write_keys(window, rows, tid, size, false);
            }
        }
    }

    @unroll for (var window = 0u; window < KEYS; window += WINDOW) {
        if HAS_VALUES && has_row(rows, window) {
            workgroupBarrier();
            exchange_values(rows, window);
            workgroupBarrier();
            if is_full {
                write_values(window, rows, tid, size, true);
            } else {
                write_values(window, rows, tid, size, false);
            }
        }
    }
}

fn load_key(index: u32) -> Key {
    return keys_in[index];
}

fn load_values(first: u32, end: u32, rows: u32, is_full: bool) {
    if params.make_indices != 0u {
        @unroll for (var row = 0u; row < KEYS; row++) {
            values[row] = first + row * WARP;
        }
    } else if is_full {
        @unroll for (var row = 0u; row < KEYS; row++) {
            values[row] = load_value(first + row * WARP);
        }
    } else {
        @unroll for (var row = 0u; row < KEYS; row++) {
            if row < rows {
                values[row] = load_value(min(first + row * WARP, end - 1u));
            }
        }
    }
}

fn write_keys(window: u32, rows: u32, tid: u32, size: u32, is_full: bool) {
    @unroll for (var i = 0u; i < WINDOW; i++) {
        let row = window + i;
        if row < rows && (is_full || row * RADIX + tid < size) {
            let key = exchanged_key(i * RADIX + swizzle(tid));
            destinations[row] = atomicLoad(&prefix_[digit_of(key, params.digit)]) + row * RADIX + tid;
            keys_out[destinations[row]] = key;
        }
    }
}

fn write_values(window: u32, rows: u32, tid: u32, size: u32, is_full: bool) {
    @unroll for (var i = 0u; i < WINDOW; i++) {
        let row = window + i;
        if row < rows && (is_full || row * RADIX + tid < size) {
            store_value(destinations[row], atomicLoad(&cells[i * RADIX + swizzle(tid)]));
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
    let tid = scan_rank(thread);
    let rows = rows_for(group.items);
    let first = tile * rows * RADIX + first_index(tid, rows);
    atomicStore(&prefix_[tid], 0u);
    workgroupBarrier();
    for (var row = 0u; row < rows; row++) {
        atomicAdd(&prefix_[digit_of(keys_in[first + row * WARP], params.digit)], 1u);
    }
    workgroupBarrier();
    return atomicLoad(&prefix_[tid]);
}
