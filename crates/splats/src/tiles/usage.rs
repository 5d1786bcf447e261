//! Finding out, without waiting, whether a frame's tile lists had room.

/// How full the tile lists of one frame were.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TileUsage {
    /// The entries that the frame needed: one for each tile in each visible splat's bounding box. The
    /// count stops at 2³¹.
    pub entries: u32,
    /// The entries that there was room for.
    pub capacity: u32,
}

impl TileUsage {
    /// Each argument counts entries in bins, then in rows. If only the rows overflowed, the capacity is
    /// scaled down by the share of their entries that fitted, so that the overflow still shows.
    pub(super) fn new([entries, in_rows]: [u32; 2], [capacity, row_capacity]: [u32; 2]) -> Self {
        if in_rows <= row_capacity || entries > capacity {
            return Self { entries, capacity };
        }
        let usable = u64::from(entries) * u64::from(row_capacity) / u64::from(in_rows);
        Self { entries, capacity: u32::try_from(usable).expect("it is below `entries`") }
    }

    /// Whether the picture lacks its farthest splats.
    pub fn overflowed(&self) -> bool {
        self.entries > self.capacity
    }
}
