//! Finding out, without waiting, whether a frame's tile lists had room.

/// How full the tile lists of one frame were.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TileUsage {
    /// The entries that the frame needed: one for each tile of each visible splat. It stops at 2³¹.
    pub entries: u32,
    /// The entries that there was room for.
    pub capacity: u32,
}

impl TileUsage {
    /// Whether the picture lacks its farthest splats.
    pub fn overflowed(&self) -> bool {
        self.entries > self.capacity
    }
}
