// A thread runs one query's search of `space`, and one more thread ends the lists. The kernel runs twice.
// First it writes how many pairs each query has to `offsets`. Once those are summed, it writes the
// `pairs` that fit, their `starts` and the `report`. `start` depends on the kind of search.

// The words of `report`.
const KEPT = 0u;
const NEEDED = 1u;
const CUT_SHORT = 2u;

fn is_wanted(query: u32, item: u32) -> bool {
    return (item < query && params.keep.x != 0u) || (item == query && params.keep.y != 0u) || item > query;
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
        too_many = count == MAX_EACH;
        if too_many { break; }
        if writing && first + count < params.capacity { pairs[first + count] = vec2u(query, search.item); }
        count++;
    }
    if !writing {
        offsets[query] = count;
        return;
    }
    if too_many || space_cut_short(search) { atomicAdd(&report[CUT_SHORT], 1u); }
    // The sum has wrapped around.
    if offsets[query + 1u] < offsets[query] { atomicMax(&report[NEEDED], ~0u); }
}
