//! Vertex attributes in the caller's buffers.

use std::fmt;

use gpu_core::{Buffer, Element, Gpu, wgpu};

use crate::{Error, Result};

/// Where one `f32` attribute of the vertices lies in a buffer: a byte offset to the first vertex's,
/// and a byte stride to the next.
///
/// Both are multiples of 4, and the buffer has `STORAGE` usage. Everything is checked when the
/// attribute is used. Bytes between the values are never touched.
///
/// | Layout | Offset | Stride |
/// |---|---|---|
/// | packed `[f32; 3]` | 0 | 12 |
/// | padded to `Vec4` | 0 | 16 |
/// | the normal in `{ position, normal, uv }` | 12 | 32 |
#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    source: &'a dyn Source,
    offset: u64,
    stride: u64,
}

/// A typed buffer or a wgpu buffer.
trait Source: wgpu::WasmNotSendSync {
    fn raw(&self) -> &wgpu::Buffer;
    fn floats(&self, gpu: &Gpu, name: &str) -> Result<Buffer<f32>>;
}

impl<T: Element> Source for Buffer<T> {
    fn raw(&self) -> &wgpu::Buffer {
        self.raw()
    }

    fn floats(&self, _: &Gpu, _: &str) -> Result<Buffer<f32>> {
        self.cast()
    }
}

impl Source for wgpu::Buffer {
    fn raw(&self) -> &wgpu::Buffer {
        self
    }

    fn floats(&self, gpu: &Gpu, name: &str) -> Result<Buffer<f32>> {
        Buffer::wrap(gpu, name, self)
    }
}

impl<'a> Attribute<'a> {
    /// In a typed buffer, whatever its element type.
    pub fn new<T: Element>(buffer: &'a Buffer<T>, offset: u64, stride: u64) -> Self {
        Self { source: buffer, offset, stride }
    }

    /// In a wgpu buffer of your own.
    pub fn wrap(buffer: &'a wgpu::Buffer, offset: u64, stride: u64) -> Self {
        Self { source: buffer, offset, stride }
    }

    /// The wgpu buffer.
    pub fn raw(&self) -> &'a wgpu::Buffer {
        self.source.raw()
    }

    /// The bytes before the first vertex's value.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The bytes from one vertex's value to the next.
    pub fn stride(&self) -> u64 {
        self.stride
    }

    /// For a kernel of your own: checks that there is room for `vertices` values of `components`
    /// floats, and returns the whole buffer as floats with `[offset, stride]` counted in floats.
    /// `name` names the attribute in errors.
    ///
    /// # Errors
    ///
    /// If the offset or the stride is no multiple of 4, the stride is shorter than a value, or the
    /// buffer is too short or lacks `STORAGE` usage.
    pub fn as_floats(
        &self,
        gpu: &Gpu,
        name: &str,
        components: u32,
        vertices: u32,
    ) -> Result<(Buffer<f32>, [u32; 2])> {
        let Self { source, offset, stride } = *self;
        let buffer = source.floats(gpu, name)?;
        buffer.check_use(gpu, wgpu::BufferUsages::STORAGE)?;
        let invalid = |problem: fmt::Arguments<'_>| {
            Error::invalid(format_args!("{name} at offset {offset} and stride {stride}"), problem)
        };
        let size = 4 * u64::from(components);
        if offset % 4 != 0 || stride % 4 != 0 {
            return Err(invalid(format_args!("both must be multiples of 4 bytes")));
        }
        if stride < size {
            return Err(invalid(format_args!("the stride must be at least {size} bytes")));
        }
        let end = vertices.checked_sub(1).map_or(offset, |last| {
            stride.saturating_mul(last.into()).saturating_add(offset).saturating_add(size)
        });
        let held = buffer.byte_len();
        match (u32::try_from(offset / 4), u32::try_from(stride / 4)) {
            (Ok(offset), Ok(stride)) if end <= held => Ok((buffer, [offset, stride])),
            (_, Err(_)) => Err(invalid(format_args!("the stride must be under 16 GiB"))),
            _ => Err(invalid(format_args!(
                "{vertices} vertices need {end} bytes, but {buffer} holds {held}"
            ))),
        }
    }
}

impl fmt::Debug for Attribute<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Attribute")
            .field("buffer", self.raw())
            .field("offset", &self.offset)
            .field("stride", &self.stride)
            .finish()
    }
}
