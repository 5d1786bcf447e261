// A workgroup radix-sorts one of `pieces` by every digit, in registers and workgroup memory. It reads
// `data_keys` and `data_values`, and writes them back in place, or to `scratch_keys` and
// `scratch_values` if an odd number of merge levels will follow.

// Exchanges the keys and values into rank order, and reloads them warp-striped for the next digit. A
// piece fits in one window.
fn reorder(tid: u32, rows: u32) {
    let first = first_index(tid, rows);
    workgroupBarrier();
    exchange_keys(rows, 0u);
    workgroupBarrier();
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            keys[row] = exchanged_key(padded(first + row * WARP));
        }
    }
    if HAS_VALUES {
        workgroupBarrier();
        exchange_values(rows, 0u);
        workgroupBarrier();
        @unroll for (var row = 0u; row < KEYS; row++) {
            if has_row(rows, row) {
                values[row] = atomicLoad(&cells[padded(first + row * WARP)]);
            }
        }
    }
    workgroupBarrier();
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.items {
        return;
    }
    let piece = pieces[group.index];
    let end = min(piece.start + PIECE, piece.list_end);
    let rows = (end - piece.start + ROW_BLOCK * RADIX - 1u) / (ROW_BLOCK * RADIX) * ROW_BLOCK;
    let tid = scan_rank(thread);
    let first = piece.start + first_index(tid, rows);
    load_keys(first, end, rows, false);
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            values[row] = load_value(min(first + row * WARP, end - 1u));
        }
    }
    storageBarrier();

    for (var stage = 0u; stage < params.passes; stage++) {
        let field = params.digits[stage];
        rank_keys(thread, rows, field, count_digits(tid, rows, field));
        reorder(tid, rows);
    }

    let to_scratch = levels_for(piece.list_end - piece.list_start) % 2u == 1u;
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) && first + row * WARP < end {
            store_item(to_scratch, first + row * WARP, keys[row], values[row]);
        }
    }
}
