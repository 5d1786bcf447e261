// Constants and functions that the segmented sort's kernels share. Expects `order.wgsl`.
//
// `short.wgsl` sorts lists of up to `SHORT` items, and cuts longer ones into pieces of up to `PIECE`.
// `pieces.wgsl` sorts each piece. `merge.wgsl` then merges a list's pieces, `WAYS` runs into one at
// each level, alternating between the caller's buffers and the scratch.

// The elements of `tallies`: how many pieces there are, and how many of those are to be merged.
const ALL_PIECES = 0u;
const MERGED_PIECES = 1u;

// How many levels of merging a list of `length` takes.
fn levels_for(length: u32) -> u32 {
    var levels = 0u;
    for (var run = PIECE; run < length; run *= WAYS) {
        levels++;
    }
    return levels;
}

// A stable comparison of two ordered keys: a tie goes to `key` if it `came_before` in the input.
fn goes_before(key: Key, other: Key, came_before: bool) -> bool {
    return select(is_less(key, other), !is_less(other, key), came_before);
}
