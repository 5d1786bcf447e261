// One workgroup reads a tile of 8 * BASE_NODES `boxes`, writes the LEVELS levels of `nodes` above
// them, starting at `params.level`, and writes the box around the whole tile to `tiles`. One thread
// computes one node at a time.
//
// At level 0, `boxes` are the caller's, indexed by the items stored in the leaves of
// `nodes`. At higher levels they are the `tiles` of the previous dispatch, in order.

// The box around each node of the tile, level after level from the lowest, so TILE_NODES is the sum
// of a geometric series. Each coordinate has its own array, since `vec3f`s would be padded past the
// limit on workgroup memory, and FXC fails on an array of these arrays.
const TILE_NODES = (8u * BASE_NODES - 1u) / 7u;
var<workgroup> low_x: array<f32, TILE_NODES>;
var<workgroup> low_y: array<f32, TILE_NODES>;
var<workgroup> low_z: array<f32, TILE_NODES>;
var<workgroup> high_x: array<f32, TILE_NODES>;
var<workgroup> high_y: array<f32, TILE_NODES>;
var<workgroup> high_z: array<f32, TILE_NODES>;

fn store_shared(at: u32, box: Box) {
    low_x[at] = box.low.x;
    low_y[at] = box.low.y;
    low_z[at] = box.low.z;
    high_x[at] = box.high.x;
    high_y[at] = box.high.y;
    high_z[at] = box.high.z;
}

fn load_shared(at: u32) -> Box {
    return Box(vec3f(low_x[at], low_y[at], low_z[at]), vec3f(high_x[at], high_y[at], high_z[at]));
}

fn node_exists(level: u32, node: u32) -> bool {
    let last_rank = max(params.shape.count, 1u) - 1u;
    return level < TREE_LEVELS_ && node <= (last_rank >> (TREE_LEVEL_BITS_ * level)) / TREE_WIDTH_;
}

// Writes the children's boxes to a node, and returns the box around them.
fn store_node(level: u32, node: u32, children: array<Box, 8>) -> Box {
    @unroll for (var half = 0u; half < 2u; half++) {
        let at = bvh_boxes_at_(bvh_node_at_(params.shape, level, node), half);
        let a = children[4u * half];
        let b = children[4u * half + 1u];
        let c = children[4u * half + 2u];
        let d = children[4u * half + 3u];
        @unroll for (var axis = 0u; axis < 3u; axis++) {
            nodes[at + axis] = bitcast<vec4u>(vec4f(a.low[axis], b.low[axis], c.low[axis], d.low[axis]));
            nodes[at + 3u + axis] = bitcast<vec4u>(vec4f(a.high[axis], b.high[axis], c.high[axis], d.high[axis]));
        }
    }
    var bounds = children[0];
    @unroll for (var child = 1u; child < 8u; child++) {
        bounds = box_union(bounds, children[child]);
    }
    return bounds;
}

// Writes a node of the tile's lowest level, from the `count` input boxes.
fn node_from_boxes(node: u32, count: u32) -> Box {
    if !node_exists(params.level, node) { return EMPTY; }
    let first = TREE_WIDTH_ * node;
    var indices = array(first + vec4u(0u, 1u, 2u, 3u), first + vec4u(4u, 5u, 6u, 7u));
    if params.level == 0u {
        indices = array(nodes[bvh_items_at_(params.shape, first)], nodes[bvh_items_at_(params.shape, first + 4u)]);
    }
    var children: array<Box, 8>;
    @unroll for (var child = 0u; child < 8u; child++) {
        let in_range = first + child < count;
        children[child] = load_box(select(0u, indices[child / 4u][child % 4u], in_range), in_range);
    }
    return store_node(params.level, node, children);
}

// Writes a higher node, whose children are in workgroup memory from `first` on.
fn node_from_shared(level: u32, node: u32, first: u32) -> Box {
    // Above the root there is no node to write, and the root's box is passed up.
    if level >= TREE_LEVELS_ { return load_shared(first); }
    if !node_exists(level, node) { return EMPTY; }
    var children: array<Box, 8>;
    @unroll for (var child = 0u; child < 8u; child++) {
        children[child] = load_shared(first + child);
    }
    return store_node(level, node, children);
}

fn main(thread: Thread, group: Workgroup) {
    let local = thread.local_index;
    @unroll for (var first = 0u; first < BASE_NODES; first += THREADS) {
        store_shared(first + local, node_from_boxes(group.index * BASE_NODES + first + local, params.count));
    }
    var children_at = 0u;
    var width = BASE_NODES;
    @unroll for (var up = 1u; up < LEVELS; up++) {
        workgroupBarrier();
        let parents_at = children_at + width;
        width /= TREE_WIDTH_;
        if local < width {
            store_shared(
                parents_at + local,
                node_from_shared(params.level + up, group.index * width + local, children_at + TREE_WIDTH_ * local),
            );
        }
        children_at = parents_at;
    }
    if local == 0u {
        let bounds = load_shared(children_at);
        tiles[group.index] = Aabb(vec4f(bounds.low, 0.0), vec4f(bounds.high, 0.0));
    }
}
