//! How much room the tile lists get, from what recent frames needed.

use std::sync::{Arc, Mutex, PoisonError};

use super::Grid;

/// Room is given back once this many frames in a row were seen to need under half of it.
const IDLE_FRAMES_TO_SHRINK: u32 = 16;

/// The entries, in bins and in rows, to make room for before any frame has reported its need.
pub(super) fn guess(splats: u32, grid: Grid) -> [u64; 2] {
    // A typical splat reaches two bins in one and a half rows. The few large ones add entries in
    // proportion to the picture's area.
    const EXTRA_FOR_EACH_BIN: [u64; 2] = [256, 32];
    let (splats, bins) = (u64::from(splats), u64::from(grid.bin_count()));
    [
        (2 * splats + EXTRA_FOR_EACH_BIN[0] * bins).min(splats * bins),
        (splats * 3 / 2 + EXTRA_FOR_EACH_BIN[1] * bins).min(splats * u64::from(grid.bins.y)),
    ]
}

/// How many entries finished frames needed, in bins and in rows. Reads add to it from any thread.
#[derive(Clone, Debug, Default)]
pub(super) struct Reports(Arc<Mutex<Option<[u32; 2]>>>);

impl Reports {
    pub(super) fn add(&self, needed: [u32; 2]) {
        let mut most = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *most = Some([0, 1].map(|kind| needed[kind].max(most.unwrap_or_default()[kind])));
    }

    /// The most that has been reported since the last call.
    pub(super) fn take(&self) -> Option<[u32; 2]> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// Chooses the capacity of one kind of entries.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Room {
    /// The frames in a row that left most of the room unused, and the most that one of them wanted.
    idle_frames: u32,
    idle_peak: u64,
}

impl Room {
    /// The capacity for the next frame, which is at least `guess`. `needed` is the most that the
    /// frames which reported since the last call needed.
    pub(super) fn choose(&mut self, capacity: u32, guess: u64, needed: Option<u32>) -> u64 {
        let (capacity, need) = (u64::from(capacity), u64::from(needed.unwrap_or(0)));
        let roomy = guess.max(need * 3 / 2);
        // Growing while there is still room to spare keeps a moving camera from overflowing at all.
        if guess.max(need + need / 8) > capacity {
            *self = Self::default();
            return roomy.max(capacity * 3 / 2);
        }
        if 2 * guess.max(need) >= capacity {
            *self = Self::default();
            return capacity;
        }
        self.idle_frames += u32::from(needed.is_some());
        self.idle_peak = self.idle_peak.max(roomy);
        if self.idle_frames < IDLE_FRAMES_TO_SHRINK {
            capacity
        } else {
            std::mem::take(self).idle_peak
        }
    }
}
