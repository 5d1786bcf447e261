// One level of a `WAYS`-way merge of sorted runs of `params.run` items. A workgroup strides over
// `merged_pieces`, which `tallies` counts. A thread finds an item's merged position by a binary search
// in each other run, and moves the item between `data_keys` and `scratch_keys`, with its value.

// How many items of the sorted run `start..end` go before one with the ordered key `key`.
fn count_before(in_scratch: bool, start: u32, end: u32, key: Key, came_before: bool) -> u32 {
    var low = start;
    var high = end;
    while low < high {
        let middle = (low + high) / 2u;
        if goes_before(ordered(load_key_from(in_scratch, middle)), key, came_before) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low - start;
}

fn merge_piece(piece: Piece, levels_left: u32, tid: u32) {
    // The last level writes the caller's buffers.
    let in_scratch = levels_left % 2u == 1u;
    let own_run = (piece.start - piece.list_start) / params.run;
    let first_run = own_run / WAYS * WAYS;
    for (var index = piece.start + tid; index < min(piece.start + PIECE, piece.list_end); index += WG_SIZE_) {
        let key = load_key_from(in_scratch, index);
        var place = index - (own_run - first_run) * params.run;
        for (var run = first_run; run < first_run + WAYS; run++) {
            let start = min(piece.list_start + run * params.run, piece.list_end);
            if run != own_run {
                let end = min(start + params.run, piece.list_end);
                place += count_before(in_scratch, start, end, ordered(key), run < own_run);
            }
        }
        store_item(!in_scratch, place, key, load_value_from(in_scratch, index));
    }
}

fn main(thread: Thread, group: Workgroup) {
    let count = min(tallies[MERGED_PIECES], arrayLength(&merged_pieces));
    for (var index = group.index; index < count; index += group.count) {
        let piece = merged_pieces[index];
        let levels = levels_for(piece.list_end - piece.list_start);
        if params.level < levels {
            merge_piece(piece, levels - params.level, thread.local_index);
        }
    }
}
