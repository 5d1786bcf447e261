// One thread runs one query's search of `space`, a tree or a grid. One extra thread, the last,
// handles the total. The kernel runs twice, with a prefix sum of `offsets` in between:
//   counting   writes each query's number of pairs to `offsets`, and resets `report`
//   writing    reads `offsets`, and writes the `pairs` that fit, their `starts` and `report`
//
// Expects `fn start(query)` from `finder.rs`, which reads the query from `boxes` or `positions` and
// begins its search.

// The words of `report`, which are the fields of `PairReport`.
const KEPT = 0u;
const NEEDED = 1u;
const CUT_SHORT = 2u;

fn is_wanted(query: u32, item: u32) -> bool {
    return (item < query && params.keep_earlier_and_same.x != 0u)
        || (item == query && params.keep_earlier_and_same.y != 0u)
        || item > query;
}

fn main(thread: Thread) {
    let query = thread.index;
    if query >= thread.count { return; }
    let writing = params.writing != 0u;
    var first = 0u;
    if writing {
        first = min(offsets[query], params.capacity);
        starts[query] = first;
    }
    if query == thread.count - 1u {
        if writing {
            atomicStore(&report[KEPT], first);
            atomicMax(&report[NEEDED], offsets[query]);
        } else {
            offsets[query] = 0u;
            atomicStore(&report[NEEDED], 0u);
            atomicStore(&report[CUT_SHORT], 0u);
        }
        return;
    }

    var search = start(query);
    var count = 0u;
    var too_many = false;
    while space_next(&search) {
        if !is_wanted(query, search.item) { continue; }
        too_many = count == MAX_PER_QUERY;
        if too_many { break; }
        if writing && first + count < params.capacity { pairs[first + count] = vec2u(query, search.item); }
        count++;
    }
    if !writing {
        offsets[query] = count;
        return;
    }
    if too_many || space_cut_short(search) { atomicAdd(&report[CUT_SHORT], 1u); }
    // A falling offset means that the prefix sum overflowed: there are too many pairs to count.
    if offsets[query + 1u] < offsets[query] { atomicMax(&report[NEEDED], ~0u); }
}
