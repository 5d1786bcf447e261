// A workgroup takes `LISTS` consecutive lists from `offsets`. It sorts the short ones in place in
// `data_keys` and `data_values`. It cuts the others into pieces, which it appends to `pieces` and
// `merged_pieces` and counts in `tallies`.
//
// The short lists' items are numbered consecutively. Each round takes as many whole lists as fit at one
// item a thread. An item's sorted position is the number of items in its list that sort before it.

var<workgroup> list_starts: array<u32, LISTS>;
// The number of each list's first item, and then the total.
var<workgroup> firsts: array<u32, LISTS + 1u>;
var<workgroup> round_keys: array<Key, SHORT>;
var<workgroup> next_round: u32;

fn cut_into_pieces(start: u32, end: u32) {
    let count = (end - start + PIECE - 1u) / PIECE;
    let first = atomicAdd(&tallies[ALL_PIECES], count);
    var first_merged = 0u;
    if count > 1u {
        first_merged = atomicAdd(&tallies[MERGED_PIECES], count);
    }
    // Only lists that overlap can have more pieces than there is room for.
    for (var i = 0u; i < count && first + i < arrayLength(&pieces); i++) {
        let piece = Piece(start, end, start + i * PIECE);
        pieces[first + i] = piece;
        if count > 1u && first_merged + i < arrayLength(&merged_pieces) {
            merged_pieces[first_merged + i] = piece;
        }
    }
}

// The last list whose first item is not past `item`.
fn list_of(item: u32) -> u32 {
    var list = 0u;
    @unroll for (var level = 1u; level < LISTS_LOG2 + 1u; level++) {
        let later = list + (LISTS >> level);
        list = select(list, later, firsts[later] <= item);
    }
    return list;
}

// Sorts the lists that lie wholly among the `SHORT` items from `round` on.
fn sort_round(tid: u32, round: u32, total: u32) {
    let list = list_of(round + tid);
    let first = firsts[list] - round;
    let end = firsts[list + 1u] - round;
    let has_item = round + tid < total && end <= SHORT;
    var key = Key();
    var value = 0u;
    if has_item {
        key = data_keys[list_starts[list] + tid - first];
        value = load_value(list_starts[list] + tid - first);
        round_keys[tid] = ordered(key);
    }
    workgroupBarrier();
    storageBarrier();

    if has_item {
        var place = list_starts[list];
        for (var other = first; other < end; other++) {
            place += u32(goes_before(round_keys[other], ordered(key), other < tid));
        }
        data_keys[place] = key;
        store_value(place, value);
    }
    if tid == SHORT - 1u {
        next_round = round + select(first, SHORT, end <= SHORT);
    }
}

fn main(thread: Thread, group: Workgroup) {
    let tid = scan_rank(thread);
    let list = group.index * LISTS + tid;
    var start = 0u;
    var length = 0u;
    if tid < LISTS && list < group.items {
        start = min(offsets[list], params.capacity);
        length = clamp(offsets[list + 1u], start, params.capacity) - start;
    }
    if length > SHORT {
        cut_into_pieces(start, start + length);
    }
    let scan = scan_exclusive(thread, select(0u, length, length > 1u && length <= SHORT));
    if tid <= LISTS {
        firsts[tid] = scan.prefix;
    }
    if tid < LISTS {
        list_starts[tid] = start;
    }

    let total = workgroupUniformLoad(&firsts[LISTS]);
    for (var round = 0u; round < total; round = workgroupUniformLoad(&next_round)) {
        sort_round(tid, round, total);
    }
}
