// Provides the layout of a tree in its buffer of `vec4u`s, and the functions that locate its parts.
// Expects the struct `TreeShape_` from `shape.rs`, which sizes the buffer.
//
// Items are sorted along a Hilbert curve, and an item's index in that order is its rank. Node `n`
// of level 0, a leaf, holds the boxes of ranks 8n to 8n + 7. Node `n` of a higher level holds the
// boxes of nodes 8n to 8n + 7 of the level below. So each level takes three bits of a rank, and
// there are no pointers. After the nodes comes a table of each group's first rank.
//
// A node is 14 vectors:
//   0         the items of children 0 to 3, in level 0 only
//   1 to 6    low x, y, z and high x, y, z of children 0 to 3
//   7 to 12   the same of children 4 to 7
//   13        the items of children 4 to 7
// Each vector of items shares 32 bytes with a vector of boxes, so testing a node brings them into the cache.

const TREE_LEVELS_ = 8u;
// The children of a node, and the bits of a rank that choose among them.
const TREE_WIDTH_ = 8u;
const TREE_LEVEL_BITS_ = 3u;
const TREE_NODE_VECTORS_ = 14u;
// The vectors that hold the boxes of four children.
const TREE_HALF_VECTORS_ = 6u;

// The index of a node's first vector. Levels are stored from the root down, each an eighth as long
// as the next, so the levels above this one take `inner_nodes` shifted down, plus one node each for
// rounding up.
fn bvh_node_at_(shape: TreeShape_, level: u32, node: u32) -> u32 {
    let first = (shape.inner_nodes >> (TREE_LEVEL_BITS_ * level)) + (TREE_LEVELS_ - 1u - level);
    return (first + node) * TREE_NODE_VECTORS_;
}

// The first vector of the boxes of a node's first (0) or second (1) four children.
fn bvh_boxes_at_(node_at: u32, half: u32) -> u32 {
    return node_at + 1u + half * TREE_HALF_VECTORS_;
}

// The vector that holds the item of a rank, in its component `rank % 4`.
fn bvh_items_at_(shape: TreeShape_, rank: u32) -> u32 {
    return bvh_node_at_(shape, 0u, rank / TREE_WIDTH_) + (rank / 4u % 2u) * (TREE_NODE_VECTORS_ - 1u);
}
