//! Data on its way from the GPU to the CPU.

use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::Pod;

use crate::pool::Lease;
use crate::signal::{Outcome, Signal};
use crate::{Batch, Error, Gpu, Result, check_limit};

/// A recorded read. Submit its encoder, then [`wait`](Self::wait) for the values or pick them up in
/// a later frame with [`try_get`](Self::try_get). Dropping it early is fine.
#[derive(Debug)]
#[must_use = "a readback does nothing unless it is awaited or polled"]
pub struct Readback<T> {
    gpu: Gpu,
    /// Absent where there is nothing to read.
    staging: Option<Arc<Staging>>,
    rows: Rows,
    element: PhantomData<fn() -> T>,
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

/// Shared by the readback and the map callback; the last to let go returns the buffer to its pool.
#[derive(Debug)]
struct Staging {
    buffer: wgpu::Buffer,
    mapped: Signal,
    _lease: Lease,
}

impl Drop for Staging {
    fn drop(&mut self) {
        // A lost device takes its mappings with it, and wgpu panics at unmapping one of those.
        if self.mapped.outcome() == Some(Outcome::Done) && self.buffer.get_mapped_range(..4).is_ok()
        {
            self.buffer.unmap();
        }
    }
}

impl<T: Pod> Readback<T> {
    /// Has `copy` fill a staging buffer, and maps that buffer once the batch is submitted.
    pub(crate) fn record(
        batch: &mut Batch<'_>,
        rows: Rows,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Self> {
        let gpu = batch.gpu().clone();
        let size = rows.padded_bytes();
        if size == 0 {
            return Ok(Self { gpu, staging: None, rows, element: PhantomData });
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
        Ok(Self { gpu, staging: Some(staging), rows, element: PhantomData })
    }

    /// The values if they have arrived. Never waits.
    ///
    /// Fails if the encoder was dropped unsubmitted or the device was lost.
    pub fn try_get(&self) -> Result<Option<Vec<T>>> {
        let Some(staging) = &self.staging else { return Ok(Some(Vec::new())) };
        let outcome = self.gpu.0.poller.check(&staging.mapped);
        outcome.map(|outcome| self.copy_out(staging, outcome)).transpose()
    }

    /// Waits for the values, on any executor and without blocking its thread.
    ///
    /// Submit the encoder first. Fails as [`try_get`](Self::try_get) does.
    pub async fn wait(self) -> Result<Vec<T>> {
        let Some(staging) = &self.staging else { return Ok(Vec::new()) };
        let outcome = self.gpu.0.poller.wait(&staging.mapped).await;
        self.copy_out(staging, outcome)
    }

    fn copy_out(&self, staging: &Staging, outcome: Outcome) -> Result<Vec<T>> {
        outcome.into_result("the read")?;
        let Rows { count, bytes, stride } = self.rows;
        let view = staging.buffer.get_mapped_range(..self.rows.padded_bytes());
        let view = view.map_err(|_| Error::DeviceLost)?;
        let mut values = bytemuck::zeroed_vec::<T>(count * bytes / size_of::<T>());
        let packed = bytemuck::cast_slice_mut::<T, u8>(&mut values).chunks_exact_mut(bytes);
        for (row, padded) in packed.zip(view.chunks_exact(stride)) {
            row.copy_from_slice(&padded[..bytes]);
        }
        Ok(values)
    }
}
