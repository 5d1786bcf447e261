//! Finding out, without waiting, whether a frame's tile lists had room.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use gpu_core::{Readback, Result};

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

/// A [`TileUsage`] on its way from the GPU. Once you have it, so has the renderer, whose next frame
/// makes room.
#[derive(Debug)]
#[must_use = "it does nothing unless it is awaited or polled"]
pub struct PendingUsage {
    pub(super) entries: Readback<u32>,
    pub(super) capacity: u32,
    pub(super) most_needed: Arc<AtomicU32>,
}

impl PendingUsage {
    /// The usage if it has arrived. Never waits.
    pub fn try_get(&self) -> Result<Option<TileUsage>> {
        Ok(self.entries.try_get()?.map(|read| report(read[0], self.capacity, &self.most_needed)))
    }

    /// Waits for the usage. Submit its encoder first.
    pub async fn wait(self) -> Result<TileUsage> {
        Ok(report(self.entries.wait().await?[0], self.capacity, &self.most_needed))
    }
}

fn report(entries: u32, capacity: u32, most_needed: &AtomicU32) -> TileUsage {
    most_needed.fetch_max(entries, Ordering::Relaxed);
    TileUsage { entries, capacity }
}
