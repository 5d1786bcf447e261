// A workgroup takes a tile of 8 * NODES `boxes`, writes the STEPS levels of `nodes` that hold them from
// `params.level` up, and writes the box around them all to `tiles`. A thread makes a node at a time.
// In level 0 the boxes are the caller's, and the nodes say which; above, they are an earlier pass's tiles.

// The boxes around the nodes of each step, one step after another. Coordinates lie apart, since a
// `vec3f` would be padded past the limit on workgroup memory, and FXC fails on an array of these arrays.
const JOINED = (8u * NODES - 1u) / 7u;
var<workgroup> low_x: array<f32, JOINED>;
var<workgroup> low_y: array<f32, JOINED>;
var<workgroup> low_z: array<f32, JOINED>;
var<workgroup> high_x: array<f32, JOINED>;
var<workgroup> high_y: array<f32, JOINED>;
var<workgroup> high_z: array<f32, JOINED>;

fn keep(at: u32, box: Box) {
    low_x[at] = box.low.x;
    low_y[at] = box.low.y;
    low_z[at] = box.low.z;
    high_x[at] = box.high.x;
    high_y[at] = box.high.y;
    high_z[at] = box.high.z;
}

fn kept(at: u32) -> Box {
    return Box(vec3f(low_x[at], low_y[at], low_z[at]), vec3f(high_x[at], high_y[at], high_z[at]));
}

fn exists(level: u32, node: u32) -> bool {
    let last_rank = max(params.shape.count, 1u) - 1u;
    return level < TREE_LEVELS_ && node <= (last_rank >> (3u * level)) / 8u;
}

// Returns the box around the children.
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
    var around = children[0];
    @unroll for (var child = 1u; child < 8u; child++) {
        around = join(around, children[child]);
    }
    return around;
}

fn node_from_boxes(node: u32, count: u32) -> Box {
    if !exists(params.level, node) { return EMPTY; }
    let first = 8u * node;
    var indices = array(first + vec4u(0u, 1u, 2u, 3u), first + vec4u(4u, 5u, 6u, 7u));
    if params.level == 0u {
        indices = array(nodes[bvh_items_at_(params.shape, first)], nodes[bvh_items_at_(params.shape, first + 4u)]);
    }
    var children: array<Box, 8>;
    @unroll for (var child = 0u; child < 8u; child++) {
        let wanted = first + child < count;
        children[child] = load_box(select(0u, indices[child / 4u][child % 4u], wanted), wanted);
    }
    return store_node(params.level, node, children);
}

fn node_from_kept(level: u32, node: u32, first: u32) -> Box {
    if level >= TREE_LEVELS_ { return kept(first); }
    if !exists(level, node) { return EMPTY; }
    var children: array<Box, 8>;
    @unroll for (var child = 0u; child < 8u; child++) {
        children[child] = kept(first + child);
    }
    return store_node(level, node, children);
}

fn main(thread: Thread, group: Workgroup) {
    let local = thread.local_index;
    @unroll for (var first = 0u; first < NODES; first += THREADS) {
        keep(first + local, node_from_boxes(group.index * NODES + first + local, params.count));
    }
    var below = 0u;
    var width = NODES;
    @unroll for (var up = 1u; up < STEPS; up++) {
        workgroupBarrier();
        let here = below + width;
        width /= 8u;
        if local < width {
            keep(here + local, node_from_kept(params.level + up, group.index * width + local, below + 8u * local));
        }
        below = here;
    }
    if local == 0u {
        let around = kept(below);
        tiles[group.index] = Aabb(vec4f(around.low, 0.0), vec4f(around.high, 0.0));
    }
}
