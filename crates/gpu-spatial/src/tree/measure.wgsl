// One thread reads BOXES_PER_THREAD consecutive `boxes` and their `groups`, and grows each group's
// entry in `extents` to contain the boxes' centres.
//
// An extent is six floats stored as order-preserving keys: the low corner with its bits inverted,
// then the high corner. Both then grow by `atomicMax`, and a cleared buffer holds empty extents.

fn raise_key(at: u32, key: u32) {
    // Few threads change an extent, so a plain load first avoids most of the contention.
    if atomicLoad(&extents[at]) < key { atomicMax(&extents[at], key); }
}

fn grow_extent(group: u32, centers: Box) {
    if is_empty(centers) { return; }
    @unroll for (var axis = 0u; axis < 3u; axis++) {
        raise_key(EXTENT_WORDS * group + axis, ~key_from_f32(centers.low[axis]));
        raise_key(EXTENT_WORDS * group + 3u + axis, key_from_f32(centers.high[axis]));
    }
}

fn main(thread: Thread) {
    if thread.index >= thread.count { return; }
    let first = thread.index * BOXES_PER_THREAD;
    var group = group_of(first);
    var centers = EMPTY;
    for (var item = first; item < min(first + BOXES_PER_THREAD, params.count); item++) {
        if group_of(item) != group {
            grow_extent(group, centers);
            group = group_of(item);
            centers = EMPTY;
        }
        let box = load_box(item, true);
        if !is_empty(box) { centers = box_union(centers, Box(center(box), center(box))); }
    }
    grow_extent(group, centers);
}
