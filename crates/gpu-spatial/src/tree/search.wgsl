// Provides `TreeSearch`, the state of a stackless traversal, and the functions on it that read no
// buffer, which all the trees in a shader share. Expects `layout.wgsl`.

struct TreeSearch {
    item: u32,
    reach: f32,
    // One of the three kinds below. It never changes, so compilers drop the code of the other two.
    kind_: u32,
    // The query: the low and high corners of a box; or a point, in `a_`; or a ray's origin and the
    // reciprocal of its direction.
    a_: vec3f,
    b_: vec3f,
    // The ranks that may be reported, inclusive. This is how a search is restricted to groups.
    first_rank_: u32,
    last_rank_: u32,
    // A rank under the child that was visited last. Its high bits give the index of every node on
    // the path from the root to that child.
    rank_: u32,
    // The levels of nodes from that child down. If it is not 0, the child is a node of level
    // `levels_below_ - 1` whose own children have yet to be added to `pending_`.
    levels_below_: u32,
    // In place of a stack: for each level from 0 up, a byte with a bit for each child of the node
    // on the current path that is still to be visited.
    pending_: vec2u,
}

const TREE_OVERLAP_ = 0u;
const TREE_NEAREST_ = 1u;
const TREE_RAY_ = 2u;

// Restarts the search over the ranks from `first` up to but not including `end`, at their lowest
// common ancestor.
fn bvh_start_(search: ptr<function, TreeSearch>, first: u32, end: u32) {
    (*search).first_rank_ = first;
    (*search).last_rank_ = end - 1u;
    (*search).rank_ = first;
    (*search).levels_below_ = select(0u, firstLeadingBit((first ^ (end - 1u)) | 1u) / TREE_LEVEL_BITS_ + 1u, first < end);
    (*search).pending_ = vec2u();
}

// A mask of the children of a node that hold any of the search's ranks.
fn bvh_children_in_range_(search: TreeSearch, level: u32, node: u32) -> u32 {
    let first = max(search.first_rank_ >> (TREE_LEVEL_BITS_ * level), TREE_WIDTH_ * node) - TREE_WIDTH_ * node;
    let last = min((search.last_rank_ >> (TREE_LEVEL_BITS_ * level)) - TREE_WIDTH_ * node, TREE_WIDTH_ - 1u);
    return (2u << last) - (1u << first);
}

// Shifts a mask of children to its level's byte of `pending_`.
fn bvh_pending_bits_(level: u32, children: u32) -> vec2u {
    let bits = children << (8u * (level % 4u));
    return select(vec2u(bits, 0u), vec2u(0u, bits), level >= 4u);
}
