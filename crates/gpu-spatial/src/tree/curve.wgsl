// One thread reads one item's box from `boxes` and its group from `groups`, and writes its sort key
// to `keys`: the index of the box's centre along a Hilbert curve. The curve fills a cube around the
// group's entry in `extents`, which `measure.wgsl` wrote. Empty boxes get the last index.

fn main(thread: Thread) {
    let item = thread.index;
    if item >= thread.count { return; }
    let box = load_box(item, true);
    if is_empty(box) {
        keys[item] = SIDE * SIDE * SIDE - 1u;
        return;
    }
    var extent: Box;
    @unroll for (var axis = 0u; axis < 3u; axis++) {
        extent.low[axis] = key_to_f32(~extents[EXTENT_WORDS * group_of(item) + axis]);
        extent.high[axis] = key_to_f32(extents[EXTENT_WORDS * group_of(item) + 3u + axis]);
    }
    let size = extent.high - extent.low;
    let side = max(max(size.x, size.y), max(size.z, 1.0 / MAX_COORDINATE_));
    let in_cube = saturate((center(box) - extent.low) / side);
    keys[item] = hilbert(min(vec3u(in_cube * f32(SIDE)), vec3u(SIDE - 1u)));
}
