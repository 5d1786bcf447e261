// Searches the `tree` around one of the `patches` of cloth, and appends to `candidates` each later
// patch that it may touch before the next search. Two words count them, and then each has two.

const MOST_NEAR_PATCHES = 8192u;

fn append_candidate(one: u32, other: u32) {
    let place = atomicAdd(&candidates[0], 1u) + 1u;
    let room = arrayLength(&candidates) / 2u;
    if place < room {
        atomicStore(&candidates[2u * place], one);
        atomicStore(&candidates[2u * place + 1u], other);
    } else if place == room {
        atomicAdd(&overflows[0], 1u);
    }
}

fn main(thread: Thread) {
    if thread.index >= thread.count { return; }
    // The pairs so far are those of `behind.wgsl`, which outlast this search.
    if thread.index == 0u { pairs[0][0].y = pairs[0][0].x; }
    let item = thread.index;
    let one = unpack_facet(patches[item]);
    let g = one.garment;
    let has_layer = garments[g].layer != NONE;
    let is_alone = !has_layer && params.first_body == params.parts;

    var search = tree_overlapping(boxes[item].low.xyz, boxes[item].high.xyz);
    tree_only_groups(&search, g + u32(garments[g].first_rest == NONE || garments[g].ball_width > 0.0), select(params.parts, g + 1u, is_alone));
    for (var found = 0u; tree_next(&search); found++) {
        // This bounds the work where cloth is crushed into a point.
        if found == MOST_NEAR_PATCHES {
            atomicAdd(&overflows[0], 1u);
            return;
        }
        if search.item < item { continue; }
        let other = unpack_facet(patches[search.item]);
        if other.garment == g {
            if lie_side_by_side(one, other) { continue; }
        } else if other.garment < params.first_body && !(has_layer && garments[other.garment].layer != NONE) {
            continue;
        }
        append_candidate(item, search.item);
    }
    if tree_cut_short(search) { atomicAdd(&overflows[0], 1u); }
}
