//! A sub-allocator for the buffers that garments share.
//!
//! A new range goes after the last, and one that is removed leaves a gap. Only when the buffer is
//! full or half empty are the ranges compacted, into a new buffer with room to spare. So the
//! amortized cost of a change is in proportion to its own range.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use gpu_core::{Batch, Buffer, Element};

use crate::Result;

/// A new buffer has one spare element for this many that are used.
const SPARE: u32 = 8;

#[derive(Default)]
pub(super) struct Layout {
    parts: BTreeMap<u64, Range<u32>>,
    end: u32,
    capacity: u32,
    /// Whether the parts have moved from the layout that this one was made from.
    moved: bool,
}

impl Layout {
    /// The layout that follows this one, for parts with these keys and lengths, in a buffer of at
    /// most `most` elements. A key may be repeated, and always has the same length.
    pub(super) fn with(&self, parts: impl IntoIterator<Item = (u64, u32)>, most: u32) -> Self {
        let lengths: BTreeMap<_, _> = parts.into_iter().collect();
        let used: u32 = lengths.values().sum();
        let added = lengths.iter().filter(|part| !self.has(*part.0)).map(|part| part.1);
        let moved = self.end + added.sum::<u32>() > self.capacity || used < self.capacity / 2;
        let (mut end, capacity) = match moved {
            true => (0, with_spare(used, most)),
            false => (self.end, self.capacity),
        };
        let parts = lengths.into_iter().map(|(key, length)| {
            let kept = self.parts.get(&key).filter(|_| !moved).cloned();
            end += if kept.is_some() { 0 } else { length };
            (key, kept.unwrap_or_else(|| end - length..end))
        });
        Self { parts: parts.collect(), end, capacity, moved }
    }

    pub(super) fn has(&self, key: u64) -> bool {
        self.parts.contains_key(&key)
    }

    pub(super) fn start(&self, key: u64) -> u32 {
        self.parts[&key].start
    }

    /// Returns a buffer in this layout with the contents of `buffer`, which is in the layout
    /// `from`. It is the same buffer unless the parts have moved.
    pub(super) fn migrate<T: Element>(
        &self,
        batch: &mut Batch<'_>,
        from: &Self,
        buffer: &Arc<Buffer<T>>,
    ) -> Result<Arc<Buffer<T>>> {
        if !self.moved {
            return Ok(buffer.clone());
        }
        let new = Buffer::new(batch.gpu(), buffer.label(), self.capacity)?;
        for (key, part) in &self.parts {
            if let Some(old) = from.parts.get(key) {
                new.copy_from(batch, part.start, buffer, old.clone())?;
            }
        }
        Ok(Arc::new(new))
    }
}

/// Replaces a scratch buffer with one of zeros, if it is shorter than `length` or twice as long.
pub(super) fn fit<T: Element>(buffer: &mut Buffer<T>, length: u32) -> Result<()> {
    if !(buffer.capacity() / 2..=buffer.capacity()).contains(&length) {
        let capacity = with_spare(length, Buffer::<T>::max_capacity(buffer.gpu()));
        *buffer = Buffer::new(buffer.gpu(), buffer.label(), capacity)?;
    }
    Ok(())
}

fn with_spare(used: u32, most: u32) -> u32 {
    used.saturating_add(used / SPARE).min(most).max(used)
}

/// Fills a part that no recorded work has used. It goes through the queue, so that the batch's
/// pool need not grow to hold it.
pub(super) fn fill<T: Element>(buffer: &Buffer<T>, at: u32, contents: &[T]) -> Result<()> {
    if contents.is_empty() {
        return Ok(());
    }
    let (offset, bytes) = (u64::from(at) * size_of::<T>() as u64, bytemuck::cast_slice(contents));
    buffer.gpu().enqueue(buffer.label(), |queue| queue.write_buffer(buffer.raw(), offset, bytes))
}
