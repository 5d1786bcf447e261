//! A range of one channel on its way to the CPU.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use gpu_core::{Readback, Result};

/// A read from [`Arrays::record_read`](crate::Arrays::record_read). Submit its encoder, then
/// [`wait`](Self::wait) for the values or pick them up in a later frame with
/// [`try_get`](Self::try_get). Dropping it early is fine.
#[derive(Debug)]
#[must_use = "a readback does nothing unless it is awaited or polled"]
pub struct ColumnReadback<T> {
    /// Whole texels, in order.
    parts: Vec<Readback<u8>>,
    /// The bytes among them that were asked for.
    wanted: Range<usize>,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> ColumnReadback<T> {
    pub(crate) fn new(parts: Vec<Readback<u8>>, wanted: Range<usize>) -> Self {
        Self { parts, wanted, element: PhantomData }
    }

    /// The values if they have arrived. Never waits.
    ///
    /// Fails if the encoder was dropped unsubmitted or the device was lost.
    pub fn try_get(&self) -> Result<Option<Vec<T>>> {
        let mut parts = Vec::new();
        // The last part arrives last, so nothing is copied out only to be thrown away.
        for part in self.parts.iter().rev() {
            let Some(bytes) = part.try_get()? else { return Ok(None) };
            parts.push(bytes);
        }
        let mut values = Values::new(self.wanted.clone());
        parts.into_iter().rev().for_each(|part| values.push(&part));
        Ok(Some(values.values))
    }

    /// Waits for the values, on any executor and without blocking its thread.
    ///
    /// Submit the encoder first. Fails as [`try_get`](Self::try_get) does.
    pub async fn wait(self) -> Result<Vec<T>> {
        let mut values = Values::new(self.wanted);
        for part in self.parts {
            values.push(&part.wait().await?);
        }
        Ok(values.values)
    }
}

/// Collects the wanted bytes from consecutive parts.
struct Values<T> {
    values: Vec<T>,
    skip: usize,
    filled: usize,
}

impl<T: Pod> Values<T> {
    fn new(wanted: Range<usize>) -> Self {
        let values = bytemuck::zeroed_vec(wanted.len() / size_of::<T>());
        Self { values, skip: wanted.start, filled: 0 }
    }

    fn push(&mut self, part: &[u8]) {
        let part = &part[std::mem::take(&mut self.skip)..];
        let room = &mut bytemuck::cast_slice_mut::<T, u8>(&mut self.values)[self.filled..];
        let taken = part.len().min(room.len());
        room[..taken].copy_from_slice(&part[..taken]);
        self.filled += taken;
    }
}
