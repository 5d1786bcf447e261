//! Data on its way from the GPU to the CPU.

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

use crate::pool::Lease;
use crate::signal::{Outcome, Signal};
use crate::{Batch, Error, Gpu, Result, check_limit};

/// A `T` on its way from the GPU: the elements of a buffer, say, or the timings of a batch.
///
/// Submit its encoder, then [`wait`](Self::wait) for it or pick it up in a later frame with
/// [`try_get`](Self::try_get). Dropping it early is fine.
#[must_use = "a readback does nothing unless it is awaited or polled"]
pub struct Readback<T> {
    /// One for each staging buffer, all of which must be mapped before `value` is called.
    mappings: Vec<(Gpu, Signal)>,
    value: Box<dyn Value<T>>,
}

/// Builds the result from the staging buffers, which it keeps alive.
trait Value<T>: Fn() -> Result<T> + wgpu::WasmNotSendSync {}

impl<T, F: Fn() -> Result<T> + wgpu::WasmNotSendSync> Value<T> for F {}

impl<T: 'static> Readback<T> {
    /// The value if it has arrived. Never waits.
    ///
    /// # Errors
    ///
    /// If the encoder was dropped unsubmitted, or the device was lost.
    pub fn try_get(&self) -> Result<Option<T>> {
        for (gpu, mapped) in &self.mappings {
            let Some(outcome) = gpu.0.poller.check(mapped) else { return Ok(None) };
            gpu.check_read(outcome)?;
        }
        (self.value)().map(Some)
    }

    /// Waits for the value, on any executor and without blocking its thread.
    ///
    /// Submit the encoder first.
    ///
    /// # Errors
    ///
    /// If the encoder was dropped unsubmitted, or the device was lost.
    pub async fn wait(self) -> Result<T> {
        for (gpu, mapped) in &self.mappings {
            gpu.check_read(gpu.0.poller.wait(mapped).await)?;
        }
        (self.value)()
    }

    /// The same read as another type. `convert` runs each time that the value is picked up.
    pub fn map<U>(self, convert: impl Fn(T) -> U + Send + Sync + 'static) -> Readback<U> {
        let Self { mappings, value } = self;
        Readback { mappings, value: Box::new(move || value().map(&convert)) }
    }

    /// Several reads as one, which arrives when all have, and fails if any does. Each time that
    /// it is picked up, their values are folded in order with `add`, from a new `start()`.
    pub fn fold<U>(
        parts: impl IntoIterator<Item = Self>,
        start: impl Fn() -> U + Send + Sync + 'static,
        add: impl Fn(U, T) -> U + Send + Sync + 'static,
    ) -> Readback<U> {
        let (mappings, values): (Vec<_>, Vec<_>) =
            parts.into_iter().map(|part| (part.mappings, part.value)).unzip();
        let value = move || values.iter().try_fold(start(), |all, value| Ok(add(all, value()?)));
        Readback { mappings: mappings.concat(), value: Box::new(value) }
    }
}

impl<T> fmt::Debug for Readback<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arrived = self.mappings.iter().all(|(_, map)| map.outcome() == Some(Outcome::Done));
        f.debug_struct("Readback").field("arrived", &arrived).finish_non_exhaustive()
    }
}

/// Where the wanted bytes lie in a staging buffer. Texture copies pad each row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rows {
    pub(crate) count: usize,
    pub(crate) bytes: usize,
    pub(crate) stride: usize,
}

impl Rows {
    pub(crate) fn single(bytes: usize) -> Self {
        Self { count: 1, bytes, stride: bytes }
    }

    pub(crate) fn padded_bytes(self) -> u64 {
        self.count as u64 * self.stride as u64
    }
}

/// Shared by the readback and the map callback; when both have dropped it, the buffer returns to its
/// pool.
#[derive(Debug)]
struct Staging {
    buffer: wgpu::Buffer,
    mapped: Signal,
    _lease: Lease,
}

impl Staging {
    fn copy_out<T: Pod>(&self, rows: Rows) -> Result<Vec<T>> {
        let Rows { count, bytes, stride } = rows;
        let view = self.buffer.get_mapped_range(..rows.padded_bytes());
        let view = view.map_err(|_| Error::DeviceLost)?;
        let mut values = bytemuck::zeroed_vec::<T>(count * bytes / size_of::<T>());
        let packed = bytemuck::cast_slice_mut::<T, u8>(&mut values).chunks_exact_mut(bytes);
        for (row, padded) in packed.zip(view.chunks_exact(stride)) {
            row.copy_from_slice(&padded[..bytes]);
        }
        Ok(values)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // Losing the device unmaps its buffers, and wgpu panics if one is unmapped again.
        if self.mapped.outcome() == Some(Outcome::Done) && self.buffer.get_mapped_range(..4).is_ok()
        {
            self.buffer.unmap();
        }
    }
}

impl<T: Pod> Readback<Vec<T>> {
    /// Has `copy` fill a staging buffer, and maps that buffer once the batch is submitted.
    pub(crate) fn record(
        batch: &mut Batch<'_>,
        rows: Rows,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Self> {
        let gpu = batch.gpu().clone();
        let size = rows.padded_bytes();
        if size == 0 {
            return Ok(Self { mappings: Vec::new(), value: Box::new(|| Ok(Vec::new())) });
        }
        check_limit("the size of a read", size, "max_buffer_size", gpu.limits().max_buffer_size)?;
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let create = |bytes| gpu.create_buffer("readback", bytes, usage);
        let (buffer, lease) = gpu.0.downloads.lease(size, batch.now(), create)?;
        let staging = Arc::new(Staging { buffer, mapped: Signal::default(), _lease: lease });

        let encoder = batch.encoder();
        copy(encoder, &staging.buffer);
        let (trigger, held) = (staging.mapped.trigger(), staging.clone());
        encoder.map_buffer_on_submit(&staging.buffer, wgpu::MapMode::Read, ..size, move |result| {
            trigger.fire(if result.is_ok() { Outcome::Done } else { Outcome::Lost });
            drop(held);
        });
        let mappings = vec![(gpu, staging.mapped.clone())];
        Ok(Self { mappings, value: Box::new(move || staging.copy_out(rows)) })
    }
}
