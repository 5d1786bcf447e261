//! Reusable GPU objects, lent out until the work that uses them has run.

use std::sync::{Arc, Mutex};

use crate::{Result, lock};

/// Keeps a pooled object from being lent again. It holds no wgpu handle, so it is `Send` even in a
/// browser and can move into `on_submitted_work_done`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lease(Arc<()>);

pub(crate) struct Pool<T>(Mutex<Vec<Entry<T>>>);

struct Entry<T> {
    object: T,
    bytes: u64,
    lease: Lease,
    last_used: u64,
}

impl<T> Entry<T> {
    fn is_free(&mut self) -> bool {
        Arc::get_mut(&mut self.lease.0).is_some()
    }
}

/// An object of more bytes is for a rare task, such as loading a scene, and is freed after use.
const LARGEST_POOLED: u64 = 64 << 20;
/// Pooled sizes are powers of two from this one up.
const SMALLEST_POOLED: u64 = 256;

impl<T: Clone> Pool<T> {
    /// Lends an object of at least `bytes`, calling `create` with its size if none is free.
    pub(crate) fn lease(
        &self,
        bytes: u64,
        now: u64,
        create: impl FnOnce(u64) -> Result<T>,
    ) -> Result<(T, Lease)> {
        if bytes > LARGEST_POOLED {
            return Ok((create(bytes)?, Lease::default()));
        }
        let bytes = bytes.next_power_of_two().max(SMALLEST_POOLED);
        let mut entries = lock(&self.0);
        let free = entries.iter_mut().position(|entry| entry.bytes == bytes && entry.is_free());
        let index = match free {
            Some(index) => index,
            None => {
                let object = create(bytes)?;
                entries.push(Entry { object, bytes, lease: Lease::default(), last_used: now });
                entries.len() - 1
            }
        };
        let entry = &mut entries[index];
        entry.last_used = now;
        Ok((entry.object.clone(), entry.lease.clone()))
    }

    pub(crate) fn evict(&self, oldest: u64) {
        lock(&self.0).retain_mut(|entry| entry.last_used >= oldest || !entry.is_free());
    }

    pub(crate) fn bytes(&self) -> u64 {
        lock(&self.0).iter().map(|entry| entry.bytes).sum()
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}
