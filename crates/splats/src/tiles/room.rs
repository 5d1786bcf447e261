//! How much room the tile lists get, from what recent frames needed.

use std::sync::{Arc, Mutex, PoisonError};

/// Room is given back once this many frames in a row were seen to need under half of it.
const PATIENCE: u32 = 16;

/// Where the needs of finished frames arrive, from any thread: entries in bins, then in rows.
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
    /// The capacity for the next frame, which is at least `guess`. `needed` is news of earlier frames.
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
        if self.idle_frames < PATIENCE { capacity } else { std::mem::take(self).idle_peak }
    }
}
