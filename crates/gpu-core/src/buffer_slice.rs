//! Part of a typed buffer.

use std::ops::{Range, RangeBounds};

use crate::slot::{Binder, Resource};
use crate::{Buffer, Element, Error, Result};

/// A range of a [`Buffer`]'s elements, from [`Buffer::slice`].
///
/// It fills the same slots as its buffer, and the shader sees an array of just those elements. For
/// that it must start at a multiple of the device's `min_storage_buffer_offset_alignment`, which is
/// at most 256 bytes. Slices of one buffer can fill several slots only if all of them are read-only.
#[derive(Clone, Debug)]
pub struct BufferSlice<'a, T: Element> {
    buffer: &'a Buffer<T>,
    bytes: Range<u64>,
}

impl<T: Element> Buffer<T> {
    /// The elements in `range`, to bind to a slot or to draw from.
    ///
    /// # Errors
    ///
    /// If `range` reaches past the capacity, or is empty, which WebGPU cannot bind.
    pub fn slice(&self, range: impl RangeBounds<u32>) -> Result<BufferSlice<'_, T>> {
        let bytes = self.bytes(range)?;
        if bytes.is_empty() {
            return Err(Error::invalid(self, "a slice of it must hold at least one element"));
        }
        Ok(BufferSlice { buffer: self, bytes })
    }
}

impl<'a, T: Element> BufferSlice<'a, T> {
    /// The same bytes as wgpu's slice, for `set_vertex_buffer` or `set_index_buffer`.
    pub fn raw(&self) -> wgpu::BufferSlice<'a> {
        self.buffer.raw().slice(self.bytes.clone())
    }
}

impl<T: Element> Resource for BufferSlice<'_, T> {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        self.buffer.bind_bytes(binder, self.bytes.clone())
    }
}
