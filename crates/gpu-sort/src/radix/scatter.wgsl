// One digit pass of Onesweep (Adinets and Merrill, 2022). A workgroup takes one tile of `keys_in` and
// `values_in`, and scatters it to `keys_out` and `values_out`:
//
//   1. It loads the keys into registers, and builds the tile's histogram of digits.
//   2. It publishes that histogram in `status_`, as its aggregate for the decoupled look-back.
//   3. It ranks the keys, and puts them in rank order in workgroup memory (`tile.wgsl`).
//   4. It looks back for each digit's count in earlier tiles, and adds the global offset from `starts`.
//   5. It writes the keys in rank order, so that stores coalesce. The values then take the same route.
//
// Thread `tid` owns digit `tid` in the histogram and the look-back. `params.stage` is the number of the
// pass, and `params.digit` the bit field of its digit.

// The output index of the key of rank `row * RADIX + tid`, for each row. The values reuse it.
var<private> destinations: array<u32, KEYS>;

fn main(thread: Thread, group: Workgroup) {
    let tiles = tiles_for(group.items);
    if group.index >= tiles {
        return;
    }
    let tile = take_tile_(thread, group, tiles);
    // Two calls, so that `rows` is a constant in each inlined copy.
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
    // Branching on this gives full tiles a copy of the code without bounds checks.
    let is_full = rows == KEYS && size == KEYS * RADIX;

    if is_full {
        load_keys(first, end, rows, true);
    } else {
        load_keys(first, end, rows, false);
    }
    // Early counts: the aggregate is published before ranking, which shortens later tiles' wait.
    let count = count_digits(tid, rows, params.digit);
    publish_(tile, tid, count);
    add_to_group(tiles_for(group.items), tile, tid, count);
    let start = rank_keys(thread, rows, params.digit, count);

    // Workgroup memory holds `WINDOW` rows of the sorted tile at a time.
    @unroll for (var window = 0u; window < KEYS; window += WINDOW) {
        if has_row(rows, window) {
            workgroupBarrier();
            exchange_keys(rows, window);
        }
        // The last window frees the keys' registers. Loading the values now hides their latency.
        if HAS_VALUES && window < rows && window + WINDOW >= rows {
            load_values(first, end, rows, is_full);
        }
        if has_row(rows, window) {
            if window == 0u {
                // Sets `prefix_[digit]` so that adding a key's rank gives its output index.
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

// An argsort's first pass makes the values from the indices. In a partial tile, loads past `end` repeat
// the last value.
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

// Writes the sorted rows from `window` on, out of workgroup memory. The tile has `size` keys.
fn write_keys(window: u32, rows: u32, tid: u32, size: u32, is_full: bool) {
    @unroll for (var i = 0u; i < WINDOW; i++) {
        let row = window + i;
        if row < rows && (is_full || row * RADIX + tid < size) {
            let key = exchanged_key(i * ROW_CELLS + padded(tid));
            destinations[row] = atomicLoad(&prefix_[digit_of(key, params.digit)]) + row * RADIX + tid;
            keys_out[destinations[row]] = key;
        }
    }
}

fn write_values(window: u32, rows: u32, tid: u32, size: u32, is_full: bool) {
    @unroll for (var i = 0u; i < WINDOW; i++) {
        let row = window + i;
        if row < rows && (is_full || row * RADIX + tid < size) {
            store_value(destinations[row], atomicLoad(&cells[i * ROW_CELLS + padded(tid)]));
        }
    }
}

// The functions that `look_back.wgsl` expects. Each digit is one channel.

fn stage_() -> u32 {
    return params.stage;
}

// Row 0 holds the ticket counter.
fn status_index_(tile: u32, digit: u32) -> u32 {
    return (tile + 1u) * RADIX + digit;
}

// The digit's mask plus one: a narrow digit uses fewer than `RADIX` channels.
fn channels_() -> u32 {
    return params.digit.z + 1u;
}

fn first_search_(group: Workgroup, tile: u32, digit: u32) -> Search_ {
    // Skewed keys leave many digits unused, and the workgroup waits for its slowest search.
    if starts[params.stage * RADIX + digit] == UNUSED_DIGIT {
        return Search_();
    }
    if has_groups(tiles_for(group.items)) {
        return sum_by_groups(tiles_for(group.items), tile, digit);
    }
    return Search_(tile, 0u, false);
}

// The decoupled fallback: builds the histogram of a late tile. That tile is never the last, so it is
// full, and no workgroup of this pass writes `keys_in`.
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
