//! The sizes of a tree's parts. `layout.wgsl` describes them.

/// The children of a node.
pub(super) const WIDTH: u32 = 8;
/// The most levels in a tree. A search keeps a bit for each child in each level, in 64 bits.
pub(super) const LEVELS: u32 = 8;
/// The `vec4u`s in a node.
const NODE_VECTORS: u32 = 14;

gpu_core::wgsl_struct! {
    #[derive(Debug)]
    pub(super) struct TreeShape_ {
        pub(super) count: u32,
        /// Room for the nodes above level 0, not counting the last node of each level.
        inner_nodes: u32,
        pub(super) group_count: u32,
        /// The index of the vector at which the table of groups starts. The table holds each
        /// group's first rank, and then `count`.
        pub(super) groups_at: u32,
    }
}

pub(super) use TreeShape_ as Shape;

impl Shape {
    pub(super) fn new(count: u32, group_count: u32) -> Self {
        let last_node = count.saturating_sub(1) / WIDTH;
        let inner_nodes = last_node / (WIDTH - 1);
        let groups_at = (inner_nodes + LEVELS + last_node) * NODE_VECTORS;
        Self { count, inner_nodes, group_count, groups_at }
    }

    /// The length of the tree's buffer, in `vec4u`s.
    pub(super) fn vectors(&self) -> u32 {
        self.groups_at + (self.group_count + 1).div_ceil(4)
    }
}
