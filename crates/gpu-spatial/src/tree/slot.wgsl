// Provides the functions of one `TreeSlot`, whose name replaces `SLOT`. The rustdoc of `TreeSlot`
// describes the public ones. Expects the binding `SLOT_nodes_`, `params.SLOT_shape_`, and
// `layout.wgsl`, `search.wgsl`, `child_tests.wgsl` and `loop_limit.wgsl`.

fn SLOT_count() -> u32 {
    return params.SLOT_shape_.count;
}

fn SLOT_item(rank: u32) -> u32 {
    return SLOT_nodes_[bvh_items_at_(params.SLOT_shape_, rank)][rank % 4u];
}

fn SLOT_overlapping(low: vec3f, high: vec3f) -> TreeSearch {
    return SLOT_search_(TREE_OVERLAP_, low, high, 0.0);
}

fn SLOT_nearest(point: vec3f, reach: f32) -> TreeSearch {
    return SLOT_search_(TREE_NEAREST_, point, vec3f(), reach);
}

fn SLOT_along_ray(origin: vec3f, direction: vec3f, reach: f32) -> TreeSearch {
    return SLOT_search_(TREE_RAY_, origin, bvh_reciprocal_(direction), reach);
}

fn SLOT_only_groups(search: ptr<function, TreeSearch>, first: u32, end: u32) {
    bvh_start_(search, SLOT_group_start_(first), SLOT_group_start_(end));
}

fn SLOT_next(search: ptr<function, TreeSearch>) -> bool {
    loop {
        if (*search).levels_below_ > 0u { SLOT_descend_(search); }
        let all_pending = (*search).pending_;
        if all(all_pending == vec2u()) { return false; }

        // Depth first: continue in the lowest level that has children pending.
        let word = select(all_pending.x, all_pending.y, all_pending.x == 0u);
        let byte = firstTrailingBit(word) / 8u;
        let level = byte + select(0u, 4u, all_pending.x == 0u);
        let node = (*search).rank_ >> (TREE_LEVEL_BITS_ * level + TREE_LEVEL_BITS_);
        let pending = (word >> (8u * byte)) & 0xffu;

        var child = firstTrailingBit(pending);
        if (*search).kind_ != TREE_OVERLAP_ {
            // Tested on every return to the node, since the caller may have shortened the reach.
            let first = bvh_reached_(*search, SLOT_boxes_(level, node, 0u), 0u, pending);
            let second = bvh_reached_(*search, SLOT_boxes_(level, node, 1u), 1u, pending);
            let reached = first.children | second.children;
            (*search).pending_ ^= bvh_pending_bits_(level, pending ^ reached);
            if reached == 0u { continue; }
            child = min(first.nearest, second.nearest) % TREE_WIDTH_;
        }
        (*search).pending_ ^= bvh_pending_bits_(level, 1u << child);
        (*search).rank_ = (TREE_WIDTH_ * node + child) << (TREE_LEVEL_BITS_ * level);
        (*search).levels_below_ = level;
        if level == 0u { break; }
    }
    (*search).item = SLOT_item((*search).rank_);
    return true;
}

fn SLOT_cut_short(search: TreeSearch) -> bool {
    return loops_have_run_out_(SLOT_count());
}

// Marks the children of the node that was visited last as pending. An overlap search tests them
// here, once; the other kinds test them in `SLOT_next`.
fn SLOT_descend_(search: ptr<function, TreeSearch>) {
    let level = (*search).levels_below_ - 1u;
    let node = (*search).rank_ >> (TREE_LEVEL_BITS_ * level + TREE_LEVEL_BITS_);
    var children = bvh_children_in_range_(*search, level, node);
    if (*search).kind_ == TREE_OVERLAP_ {
        let first = SLOT_boxes_(level, node, 0u);
        let second = SLOT_boxes_(level, node, 1u);
        children &= bvh_overlaps_(*search, first) | (bvh_overlaps_(*search, second) << 4u);
    }
    (*search).pending_ |= bvh_pending_bits_(level, children);
    (*search).levels_below_ = 0u;
}

fn SLOT_search_(kind: u32, a: vec3f, b: vec3f, reach: f32) -> TreeSearch {
    var search: TreeSearch;
    search.kind_ = kind;
    search.a_ = a;
    search.b_ = b;
    search.reach = reach;
    bvh_start_(&search, 0u, SLOT_count());
    return search;
}

// The first rank of a group. Past the last group, it is the number of items.
fn SLOT_group_start_(group: u32) -> u32 {
    let word = min(group, params.SLOT_shape_.group_count);
    return SLOT_nodes_[params.SLOT_shape_.groups_at + word / 4u][word % 4u];
}

fn SLOT_boxes_(level: u32, node: u32, half: u32) -> TreeBoxes_ {
    let at = bvh_boxes_at_(bvh_node_at_(params.SLOT_shape_, level, node), half);
    var boxes: TreeBoxes_;
    @unroll for (var axis = 0u; axis < 3u; axis++) {
        boxes.low[axis] = bitcast<vec4f>(SLOT_nodes_[at + axis]);
        boxes.high[axis] = bitcast<vec4f>(SLOT_nodes_[at + 3u + axis]);
    }
    return boxes;
}
