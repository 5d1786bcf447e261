// Provides the tests of a search's query against a node's children, four boxes at a time. All the
// trees in a shader share them. Expects `search.wgsl`, `layout.wgsl` and `coordinates.wgsl`.

// More than any distance between clamped coordinates, yet with a finite square.
const TREE_MAX_RADIUS_ = 1e19f;
// More than any distance along a ray.
const TREE_MAX_LENGTH_ = 1e38f;
// The entry distance given to a box that the ray misses, which is beyond any reach.
const TREE_MISSED_ = 2e38f;
// Shortens a ray's entry distance by more than its rounding error, so that a grazed box is not
// missed.
const TREE_ENTRY_SCALE_ = 0.999998f;
// Clears a distance's sign, and the low bits in which a child's index goes.
const TREE_DISTANCE_MASK_ = ~(SIGN_BIT_ | (TREE_WIDTH_ - 1u));

// Four boxes, with a column for each axis.
struct TreeBoxes_ { low: mat3x4f, high: mat3x4f }

// Packs four booleans into the low four bits.
fn bvh_mask_(chosen: vec4<bool>) -> u32 {
    let bits = select(vec4u(), vec4u(1u, 2u, 4u, 8u), chosen);
    return bits.x | bits.y | bits.z | bits.w;
}

// A mask of the boxes that touch the search's box.
fn bvh_overlaps_(search: TreeSearch, boxes: TreeBoxes_) -> u32 {
    var overlaps = vec4(true);
    @unroll for (var axis = 0u; axis < 3u; axis++) {
        // Testing that the intersection is not empty also rejects a box or a query that is itself
        // empty.
        overlaps &= max(boxes.low[axis], vec4f(search.a_[axis])) <= min(boxes.high[axis], vec4f(search.b_[axis]));
    }
    return bvh_mask_(overlaps);
}

fn bvh_squared_distances_(point: vec3f, boxes: TreeBoxes_) -> vec4f {
    var sum = vec4f();
    @unroll for (var axis = 0u; axis < 3u; axis++) {
        let gap = max(max(boxes.low[axis] - point[axis], point[axis] - boxes.high[axis]), vec4f());
        sum += gap * gap;
    }
    return sum;
}

// The reciprocal of a ray's direction, with zero in place of infinity on an axis that the ray does
// not move along.
fn bvh_reciprocal_(direction: vec3f) -> vec3f {
    let is_parallel = abs(direction) < vec3f(1.0 / MAX_COORDINATE_);
    return select(1.0 / select(direction, vec3f(1.0), is_parallel), vec3f(), is_parallel);
}

// The slab test: the distance at which the ray enters each box, or TREE_MISSED_.
fn bvh_ray_entries_(origin: vec3f, reciprocal: vec3f, boxes: TreeBoxes_) -> vec4f {
    var entry = vec4f();
    var exit = vec4f(TREE_MAX_LENGTH_);
    @unroll for (var axis = 0u; axis < 3u; axis++) {
        let low = boxes.low[axis] - origin[axis];
        let high = boxes.high[axis] - origin[axis];
        if reciprocal[axis] == 0.0 {
            exit = select(vec4f(-1.0), exit, (low <= vec4f()) & (high >= vec4f()));
        } else {
            entry = max(entry, min(low * reciprocal[axis], high * reciprocal[axis]));
            exit = min(exit, max(low * reciprocal[axis], high * reciprocal[axis]));
        }
    }
    entry *= TREE_ENTRY_SCALE_;
    return select(vec4f(TREE_MISSED_), entry, entry <= exit);
}

// `children` is a mask of the children within reach. `nearest` is the bits of the least distance,
// with that child's index in the low three bits, so that an integer `min` finds the nearest child.
struct TreeReached_ { children: u32, nearest: u32 }

// Tests the `pending` children in one half of a node against the search's reach.
fn bvh_reached_(search: TreeSearch, boxes: TreeBoxes_, half: u32, pending: u32) -> TreeReached_ {
    var distances: vec4f;
    var limit: f32;
    if search.kind_ == TREE_NEAREST_ {
        distances = bvh_squared_distances_(search.a_, boxes);
        // The square keeps its sign, so that a negative reach finds nothing.
        let radius = clamp(search.reach, -1.0, TREE_MAX_RADIUS_);
        limit = radius * abs(radius);
    } else {
        distances = bvh_ray_entries_(search.a_, search.b_, boxes);
        limit = min(search.reach, TREE_MAX_LENGTH_);
    }
    let children = 4u * half + vec4u(0u, 1u, 2u, 3u);
    let is_pending = ((vec4u(pending) >> children) & vec4u(1u)) != vec4u();
    let reached = is_pending & (boxes.low[0] <= boxes.high[0]) & (distances <= vec4f(limit));
    let keys = select(vec4u(~0u), (bitcast<vec4u>(distances) & vec4u(TREE_DISTANCE_MASK_)) | children, reached);
    return TreeReached_(bvh_mask_(reached) << (4u * half), min(min(keys.x, keys.y), min(keys.z, keys.w)));
}
