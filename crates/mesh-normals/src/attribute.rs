//! Vertex attributes in the caller's buffers.

use std::fmt;

use gpu_core::slot::{Binder, Declaration};
use gpu_core::{Buffer, Element, Gpu, Resource, Slot, check_limit, wgpu};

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
    /// Errors call the attribute `name`.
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

    pub(crate) fn bind(
        &self,
        gpu: &Gpu,
        name: &'static str,
        components: u32,
        vertices: u32,
    ) -> Result<Bound> {
        let (buffer, [offset, stride]) = self.as_floats(gpu, name, components, vertices)?;
        let end = vertices.checked_sub(1).map_or(0, |last| offset + last * stride + components);
        let limit = gpu.limits().max_storage_buffer_binding_size;
        let what = format_args!("the end in bytes of the {name}");
        check_limit(what, 4 * u64::from(end), "max_storage_buffer_binding_size", limit)?;
        Ok(Bound { name, buffer: buffer.raw().clone(), offset, stride, components, end })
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

/// A checked attribute, counted in floats. It fills a [`Floats`] slot.
pub(crate) struct Bound {
    name: &'static str,
    buffer: wgpu::Buffer,
    offset: u32,
    stride: u32,
    components: u32,
    end: u32,
}

impl Bound {
    /// Prepares to read this while `output` is written, and says whether they share a buffer.
    ///
    /// wgpu binds a written buffer only once. The shader then reads this through the output's
    /// binding, and `stand_in` fills the unused one.
    pub(crate) fn beside(&mut self, output: &Self, stand_in: &wgpu::Buffer) -> Result<bool> {
        if self.buffer != output.buffer {
            return Ok(false);
        }
        if self.overlaps(output) {
            let problem = format_args!("they would overwrite the {} in that buffer", self.name);
            let (name, offset, stride) = (output.name, output.offset, output.stride);
            let [offset, stride] = [offset, stride].map(|floats| 4 * u64::from(floats));
            let what = format_args!("{name} at offset {offset} and stride {stride}");
            return Err(Error::invalid(what, problem));
        }
        self.buffer = stand_in.clone();
        Ok(true)
    }

    /// Exact for equal strides. With unequal ones, ranges that meet must be apart in every period.
    fn overlaps(&self, other: &Self) -> bool {
        if self.end <= other.offset || other.end <= self.offset {
            return false;
        }
        let (mut period, mut rest) = (self.stride, other.stride);
        while rest != 0 {
            (period, rest) = (rest, period % rest);
        }
        let gap = (i64::from(other.offset) - i64::from(self.offset)).rem_euclid(period.into());
        gap < self.components.into() || i64::from(period) - gap < other.components.into()
    }
}

impl Resource for Bound {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        let limit = binder.gpu().limits().max_storage_buffer_binding_size;
        binder.buffer(&self.buffer, self.buffer.size().min(limit) / 4 * 4)?;
        binder.param(&[self.offset, self.stride])
    }
}

/// Declares `SLOT: array<f32>`, and `params.SLOT_layout` with an attribute's offset and stride.
pub(crate) struct Floats {
    read_only: bool,
}

impl Floats {
    pub(crate) const READ: Self = Self { read_only: true };
    pub(crate) const WRITE: Self = Self { read_only: false };
}

impl Slot for Floats {
    fn declare(&self, declaration: &mut Declaration<'_>) -> Result<()> {
        let binding = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: self.read_only },
            has_dynamic_offset: false,
            min_binding_size: wgpu::BufferSize::new(4),
        };
        let access = if self.read_only { "read" } else { "read_write" };
        declaration.binding(binding, &format!("var<storage, {access}> SLOT: array<f32>"));
        declaration.param::<[u32; 2]>("SLOT_layout")
    }

    fn expects(&self) -> String {
        "a vertex attribute".to_owned()
    }
}
