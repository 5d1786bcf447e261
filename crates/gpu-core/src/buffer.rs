//! Typed storage buffers.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};
use std::sync::Arc;

use wgpu::BufferUsages;

use crate::readback::Rows;
use crate::slot::{Binder, Resource, Storage};
use crate::{Batch, Element, Error, Gpu, History, Readback, Result};
use crate::{check_limit, check_range, checked_count};

/// The least that is allocated, so that even an empty buffer can be cast to `vec4`s and bound.
const MIN_BYTES: u64 = 16;

/// An array of `T` on the GPU, zero when new.
///
/// One that this crate allocated serves every use at once: storage, atomic, vertex, index and
/// indirect arguments. It is a plain owned value. It is bound anew at each dispatch, so growing or
/// swapping it needs no rebinding, and work already recorded keeps the memory that it was given.
pub struct Buffer<T: Element> {
    gpu: Gpu,
    raw: wgpu::Buffer,
    label: Arc<str>,
    capacity: u32,
    owned: bool,
    history: History,
    element: PhantomData<T>,
}

/// What happens to the contents when a capacity changes.
#[derive(Debug)]
#[non_exhaustive]
pub enum Contents<'a, 'e> {
    /// They are no longer needed. If memory is replaced, the new memory is zero.
    Discard,
    /// They are copied over, in this batch. If it is then dropped unsubmitted, every use is an
    /// [`Error::Dropped`] until a capacity is set or ensured with [`Discard`](Self::Discard).
    Keep(&'a mut Batch<'e>),
}

impl<T: Element> Buffer<T> {
    const STRIDE: u64 = size_of::<T>() as u64;

    /// Allocates `capacity` zeroed elements. `label` names the buffer in errors and debuggers.
    ///
    /// # Errors
    ///
    /// If the buffer would be past the device's limits, or Rust and WGSL lay `T` out differently.
    pub fn new(gpu: &Gpu, label: &str, capacity: u32) -> Result<Self> {
        T::WGSL.check_as_element()?;
        let bytes = u64::from(capacity) * Self::STRIDE;
        let what = format_args!("the size in bytes of buffer `{label}`");
        let limits = gpu.limits();
        let binding_limit = limits.max_storage_buffer_binding_size;
        check_limit(what, bytes, "max_storage_buffer_binding_size", binding_limit)?;
        check_limit(what, bytes, "max_buffer_size", limits.max_buffer_size)?;
        let usage = BufferUsages::STORAGE
            | BufferUsages::COPY_SRC
            | BufferUsages::COPY_DST
            | BufferUsages::VERTEX
            | BufferUsages::INDEX
            | BufferUsages::INDIRECT;
        // A binding cannot be empty, so there is always room for one element.
        let raw = gpu.create_buffer(label, bytes.max(Self::STRIDE).max(MIN_BYTES), usage)?;
        Ok(Self::assemble(gpu, label.into(), raw, capacity, true))
    }

    /// Allocates a copy of `data`. It goes through the queue, so it needs no batch.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn from_slice(gpu: &Gpu, label: &str, data: &[T]) -> Result<Self> {
        let capacity = checked_count(format_args!("the length of buffer `{label}`"), data.len())?;
        let buffer = Self::new(gpu, label, capacity)?;
        if !data.is_empty() {
            let bytes = bytemuck::cast_slice(data);
            gpu.enqueue(label, |queue| queue.write_buffer(&buffer.raw, 0, bytes))?;
        }
        Ok(buffer)
    }

    /// Uses your own buffer, of the same device, with no copy. It cannot then grow or be swapped.
    ///
    /// Each operation checks for the usage flag that it needs. Wrapping allocates nothing on the
    /// GPU and finds the same cached bind groups, so it can be done anew every frame.
    ///
    /// # Errors
    ///
    /// If Rust and WGSL lay `T` out differently, or `raw` holds 2³² elements or more.
    pub fn wrap(gpu: &Gpu, label: &str, raw: &wgpu::Buffer) -> Result<Self> {
        T::WGSL.check_as_element()?;
        let capacity = Self::whole_elements(label, raw.size())?;
        Ok(Self::assemble(gpu, label.into(), raw.clone(), capacity, false))
    }

    /// The same memory as elements of another type, like a [wrapped](Self::wrap) buffer. Bytes that
    /// do not fill a last element are left out.
    ///
    /// # Errors
    ///
    /// As [`wrap`](Self::wrap), for `U`.
    pub fn cast<U: Element>(&self) -> Result<Buffer<U>> {
        U::WGSL.check_as_element()?;
        let capacity = Buffer::<U>::whole_elements(&self.label, self.byte_len())?;
        let mut cast =
            Buffer::assemble(&self.gpu, self.label.clone(), self.raw.clone(), capacity, false);
        cast.history = self.history.clone();
        Ok(cast)
    }

    fn assemble(gpu: &Gpu, label: Arc<str>, raw: wgpu::Buffer, capacity: u32, owned: bool) -> Self {
        let (gpu, history) = (gpu.clone(), History::default());
        Self { gpu, raw, label, capacity, owned, history, element: PhantomData }
    }

    fn whole_elements(label: &str, bytes: u64) -> Result<u32> {
        let elements = usize::try_from(bytes / Self::STRIDE).unwrap_or(usize::MAX);
        checked_count(format_args!("the length of buffer `{label}`"), elements)
    }

    /// The largest capacity that `gpu` allows.
    pub fn max_capacity(gpu: &Gpu) -> u32 {
        let bytes = gpu.limits().max_storage_buffer_binding_size.min(gpu.limits().max_buffer_size);
        u32::try_from(bytes / Self::STRIDE.max(1)).unwrap_or(u32::MAX)
    }

    /// How many elements it holds.
    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    /// The capacity in bytes.
    pub fn byte_len(&self) -> u64 {
        u64::from(self.capacity) * Self::STRIDE
    }

    /// The name that it was given.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The `Gpu` that it lives on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The wgpu buffer, to draw from or bind yourself. Growing and swapping replace it.
    pub fn raw(&self) -> &wgpu::Buffer {
        &self.raw
    }

    /// Whether it only borrows its memory, through [`wrap`](Self::wrap) or [`cast`](Self::cast).
    pub fn is_wrapped(&self) -> bool {
        !self.owned
    }

    /// Records writing `data` from element `at` on.
    ///
    /// # Errors
    ///
    /// If `data` reaches past the capacity, or [`check_use`](Self::check_use) fails for `COPY_DST`.
    pub fn upload(&self, batch: &mut Batch<'_>, at: u32, data: &[T]) -> Result<()> {
        self.check_use(batch.gpu(), BufferUsages::COPY_DST)?;
        let bytes = self.bytes_at(at, data.len() as u64)?;
        if !bytes.is_empty() {
            let (source, from) = batch.stage_bytes(bytemuck::cast_slice(data))?;
            let size = bytes.end - bytes.start;
            batch.encoder().copy_buffer_to_buffer(&source, from, &self.raw, bytes.start, size);
        }
        Ok(())
    }

    /// Records zeroing `range`.
    ///
    /// # Errors
    ///
    /// If `range` reaches past the capacity, or [`check_use`](Self::check_use) fails for
    /// `COPY_DST`.
    pub fn clear(&self, batch: &mut Batch<'_>, range: impl RangeBounds<u32>) -> Result<()> {
        self.check_use(batch.gpu(), BufferUsages::COPY_DST)?;
        let bytes = self.bytes(range)?;
        if !bytes.is_empty() {
            batch.encoder().clear_buffer(&self.raw, bytes.start, Some(bytes.end - bytes.start));
        }
        Ok(())
    }

    /// Records copying `range` of another buffer to this one, from element `at` on.
    ///
    /// # Errors
    ///
    /// If the range does not fit either buffer, both are the same memory, or
    /// [`check_use`](Self::check_use) fails for `COPY_DST` here or `COPY_SRC` on `source`.
    pub fn copy_from(
        &self,
        batch: &mut Batch<'_>,
        at: u32,
        source: &Self,
        range: impl RangeBounds<u32>,
    ) -> Result<()> {
        self.check_use(batch.gpu(), BufferUsages::COPY_DST)?;
        source.check_use(batch.gpu(), BufferUsages::COPY_SRC)?;
        if self.raw == source.raw {
            return Err(Error::invalid(
                self,
                "it cannot be copied onto itself; go through another",
            ));
        }
        let from = source.bytes(range)?;
        let size = from.end - from.start;
        let to = self.bytes_at(at, size / Self::STRIDE)?;
        if size > 0 {
            let encoder = batch.encoder();
            encoder.copy_buffer_to_buffer(&source.raw, from.start, &self.raw, to.start, size);
        }
        Ok(())
    }

    /// Reads `range` as it is after everything submitted so far. **Submits** the copy.
    ///
    /// # Errors
    ///
    /// As [`record_read`](Self::record_read).
    pub async fn read(&self, range: impl RangeBounds<u32>) -> Result<Vec<T>> {
        self.gpu.submit(|batch| self.record_read(batch, range))?.wait().await
    }

    /// Records reading `range` as it is at this point of the batch, to be picked up later.
    ///
    /// # Errors
    ///
    /// If `range` reaches past the capacity, or [`check_use`](Self::check_use) fails for
    /// `COPY_SRC`.
    pub fn record_read(
        &self,
        batch: &mut Batch<'_>,
        range: impl RangeBounds<u32>,
    ) -> Result<Readback<Vec<T>>> {
        self.check_use(batch.gpu(), BufferUsages::COPY_SRC)?;
        let bytes = self.bytes(range)?;
        let size = bytes.end - bytes.start;
        let rows = Rows::single(usize::try_from(size).unwrap_or(usize::MAX));
        Readback::record(batch, rows, |encoder, staging| {
            encoder.copy_buffer_to_buffer(&self.raw, bytes.start, staging, 0, size);
        })
    }

    /// Makes the capacity exactly `capacity`. On failure the buffer is as it was.
    ///
    /// # Errors
    ///
    /// If `capacity` is past the device's limits, a [wrapped](Self::is_wrapped) buffer would have
    /// to change, or the contents to keep were lost with a dropped batch.
    pub fn set_capacity(&mut self, capacity: u32, contents: Contents<'_, '_>) -> Result<()> {
        if capacity == self.capacity {
            if matches!(contents, Contents::Discard) {
                self.history.clear();
            }
            return Ok(());
        }
        self.check_owned(format_args!("go from {} to {capacity} elements", self.capacity))?;
        let mut resized = Self::new(&self.gpu, &self.label, capacity)?;
        let kept = capacity.min(self.capacity);
        if let Contents::Keep(batch) = contents
            && kept > 0
        {
            resized.copy_from(batch, 0, self, ..kept)?;
            resized.history = std::mem::take(&mut self.history);
            resized.history.depend_on(batch);
        }
        *self = resized;
        Ok(())
    }

    /// Makes room for at least `capacity` elements. Growth doubles, but never past the limit.
    ///
    /// # Errors
    ///
    /// As [`set_capacity`](Self::set_capacity).
    pub fn ensure_capacity(&mut self, capacity: u32, contents: Contents<'_, '_>) -> Result<()> {
        if capacity <= self.capacity {
            return self.set_capacity(self.capacity, contents);
        }
        self.check_owned(format_args!("go from {} to {capacity} elements", self.capacity))?;
        let doubled = self.capacity.saturating_mul(2).min(Self::max_capacity(&self.gpu));
        self.set_capacity(capacity.max(doubled), contents)
    }

    /// Trades memory, capacity and label with `other`, at no cost on the GPU.
    ///
    /// # Errors
    ///
    /// If either buffer is [wrapped](Self::is_wrapped), or they are of different `Gpu`s.
    pub fn swap(&mut self, other: &mut Self) -> Result<()> {
        self.gpu.check_same(&*other, &other.gpu)?;
        self.check_owned("be swapped")?;
        other.check_owned("be swapped")?;
        std::mem::swap(self, other);
        Ok(())
    }

    /// Checks that this buffer can be used on `gpu` with the `usage` flags.
    ///
    /// Every method here checks this itself. Call it before handing [`raw`](Self::raw) to wgpu.
    ///
    /// # Errors
    ///
    /// If it is of another `Gpu`, lacks one of the flags, or grew with [`Contents::Keep`] in a
    /// batch that was dropped.
    pub fn check_use(&self, gpu: &Gpu, usage: BufferUsages) -> Result<()> {
        gpu.check_same(self, &self.gpu)?;
        self.history.check(format_args!("the copy that kept the contents of {self} as it grew"))?;
        if !self.raw.usage().contains(usage) {
            return Err(Error::invalid(self, format_args!("create it with {usage:?}")));
        }
        Ok(())
    }

    fn check_owned(&self, action: impl fmt::Display) -> Result<()> {
        if self.owned {
            return Ok(());
        }
        Err(Error::invalid(
            self,
            format_args!("it wraps memory that it does not own, so it cannot {action}"),
        ))
    }

    pub(crate) fn bytes<I: Into<u64> + Copy>(
        &self,
        range: impl RangeBounds<I>,
    ) -> Result<Range<u64>> {
        let range = check_range(self, range, self.capacity)?;
        Ok(u64::from(range.start) * Self::STRIDE..u64::from(range.end) * Self::STRIDE)
    }

    fn bytes_at(&self, at: u32, count: u64) -> Result<Range<u64>> {
        self.bytes(u64::from(at)..u64::from(at) + count)
    }

    pub(crate) fn bind_bytes(&self, binder: &mut Binder<'_>, bytes: Range<u64>) -> Result<()> {
        if !binder.slot::<Storage>().is_some_and(Storage::holds::<T>) {
            return Err(binder.mismatch(format_args!("{self} of {}", T::WGSL)));
        }
        self.check_use(binder.gpu(), BufferUsages::STORAGE)?;
        binder.buffer_at(&self.raw, bytes.start, bytes.end - bytes.start)
    }
}

impl<T: Element> Resource for Buffer<T> {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        self.bind_bytes(binder, 0..self.byte_len().max(Self::STRIDE))
    }
}

impl<T: Element> Drop for Buffer<T> {
    fn drop(&mut self) {
        if self.owned {
            self.gpu.forget_buffer(&self.raw);
        }
    }
}

/// Names the buffer as error messages do: ``buffer `label` ``.
impl<T: Element> fmt::Display for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "buffer `{}`", self.label)
    }
}

impl<T: Element> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer<{}>({:?}, {})", T::WGSL, self.label, self.capacity)
    }
}
