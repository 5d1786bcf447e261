// A workgroup sorts one piece by every digit, without leaving registers and workgroup memory. It writes
// the piece back in place, or to the scratch if an odd number of merges will follow.

// Moves the keys and the values to their places, and each thread takes up its part of the new order.
// A piece fits in one window.
fn reorder(rank: u32, rows: u32) {
    let first = first_of(rank, rows);
    workgroupBarrier();
    deposit_keys(rows, 0u);
    workgroupBarrier();
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            keys[row] = deposited_key(stagger(first + row * TEAM));
        }
    }
    if HAS_VALUES {
        workgroupBarrier();
        deposit_values(rows, 0u);
        workgroupBarrier();
        @unroll for (var row = 0u; row < KEYS; row++) {
            if has_row(rows, row) {
                values[row] = atomicLoad(&cells[stagger(first + row * TEAM)]);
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
    let rank = scan_rank(thread);
    let first = piece.start + first_of(rank, rows);
    load_keys(first, end, rows, false);
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            values[row] = load_value(min(first + row * TEAM, end - 1u));
        }
    }
    storageBarrier();

    for (var stage = 0u; stage < params.passes; stage++) {
        let which = params.digits[stage];
        place_keys(thread, rows, which, count_digits(rank, rows, which));
        reorder(rank, rows);
    }

    let to_scratch = levels_for(piece.list_end - piece.list_start) % 2u == 1u;
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) && first + row * TEAM < end {
            store_item(to_scratch, first + row * TEAM, keys[row], values[row]);
        }
    }
}
