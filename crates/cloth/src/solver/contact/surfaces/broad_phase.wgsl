// The broad phase. One thread searches the `tree` with the entry in `boxes` of one of the cloth's
// `patches`. For each overlapping patch that it may collide with, itself or a later one, it appends
// the two indices to `candidates`, whose first two words hold the count. It adds to `overflows` if
// any are lost. The first thread also writes the header of `pairs`.

// Bounds a thread's work where cloth is crushed into a point.
const MAX_OVERLAPS = 8192u;

fn append_candidate(one: u32, other: u32) {
    let slot = atomicAdd(&candidates[0], 1u) + 1u;
    let capacity = arrayLength(&candidates) / 2u;
    if slot < capacity {
        atomicStore(&candidates[2u * slot], one);
        atomicStore(&candidates[2u * slot + 1u], other);
    } else if slot == capacity {
        atomicAdd(&overflows[0], 1u);
    }
}

fn main(thread: Thread) {
    if thread.index >= thread.count { return; }
    // The pairs so far are from `behind.wgsl`. Their count is saved, so that later searches can
    // keep them.
    if thread.index == 0u { pairs[0][0].y = pairs[0][0].x; }
    let item = thread.index;
    let one = unpack_facet(patches[item]);
    let g = one.garment;
    let has_layer = garments[g].layer != NONE;
    let only_self = !has_layer && params.first_body == params.parts;

    var search = tree_overlapping(boxes[item].low.xyz, boxes[item].high.xyz);
    // The range starts at this garment if it self-collides as a surface, and otherwise at the next.
    tree_only_groups(&search, g + u32(garments[g].first_rest == NONE || garments[g].ball_width > 0.0), select(params.parts, g + 1u, only_self));
    for (var found = 0u; tree_next(&search); found++) {
        if found == MAX_OVERLAPS {
            atomicAdd(&overflows[0], 1u);
            return;
        }
        if search.item < item { continue; }
        let other = unpack_facet(patches[search.item]);
        if other.garment == g {
            if are_smooth_neighbours(one, other) { continue; }
        } else if other.garment < params.first_body && !(has_layer && garments[other.garment].layer != NONE) {
            continue;
        }
        append_candidate(item, search.item);
    }
    if tree_cut_short(search) { atomicAdd(&overflows[0], 1u); }
}
