//! Binding attributes to a shader, wherever they lie and whichever of them share a buffer.

use gpu_core::slot::{Binder, Declaration};
use gpu_core::{Gpu, Resource, Slot, check_limit, wgpu};

use crate::{Attribute, Error, Result};

/// A checked attribute, counted in floats. It fills a [`Floats`] slot.
pub(crate) struct AttributeBinding {
    name: &'static str,
    buffer: wgpu::Buffer,
    offset: u32,
    stride: u32,
    components: u32,
    /// One past the last float of the last vertex.
    end: u32,
    /// The float of the buffer at which the binding starts.
    base: u32,
    /// Whether the shader must read it through the output's binding.
    pub(crate) interleaved: bool,
}

impl AttributeBinding {
    pub(crate) fn new(
        gpu: &Gpu,
        name: &'static str,
        attribute: Attribute<'_>,
        components: u32,
        vertices: u32,
    ) -> Result<Self> {
        let (buffer, [offset, stride]) = attribute.as_floats(gpu, name, components, vertices)?;
        let end =
            vertices.checked_sub(1).map_or(offset, |last| offset + last * stride + components);
        let (buffer, base) = (buffer.raw().clone(), base(gpu, name, offset, end)?);
        Ok(Self { name, buffer, offset, stride, components, end, base, interleaved: false })
    }

    /// Prepares this output for a kernel that reads `inputs`, and fails if it would overwrite one.
    ///
    /// A buffer that is written cannot be bound a second time. So this binding is widened to cover
    /// the inputs in the same buffer, and their own slots get `stand_in`, which is never read.
    pub(crate) fn share_with_inputs(
        &mut self,
        gpu: &Gpu,
        inputs: &mut [&mut Self],
        stand_in: &wgpu::Buffer,
    ) -> Result<()> {
        let (mut start, mut end) = (self.offset, self.end);
        for input in inputs.iter().filter(|input| input.buffer == self.buffer) {
            if input.overlaps(self) {
                let [offset, stride] =
                    [self.offset, self.stride].map(|floats| 4 * u64::from(floats));
                return Err(Error::invalid(
                    format_args!("{} at offset {offset} and stride {stride}", self.name),
                    format_args!("they would overwrite the {} in that buffer", input.name),
                ));
            }
            (start, end) = (start.min(input.offset), end.max(input.end));
        }
        self.base = base(gpu, "attributes that share a buffer", start, end)?;
        for input in inputs.iter_mut().filter(|input| input.buffer == self.buffer) {
            (input.buffer, input.base, input.interleaved) = (stand_in.clone(), self.base, true);
        }
        Ok(())
    }

    /// Whether the two may share a float. Offsets are compared modulo the strides' greatest common
    /// divisor, which is exact for equal strides and errs towards `true` for others.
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

/// Where to start a binding that holds the floats `start..end`. That is zero whenever it can be, so
/// that all the meshes in a buffer share one bind group.
fn base(gpu: &Gpu, name: &str, start: u32, end: u32) -> Result<u32> {
    let limit = gpu.limits().max_storage_buffer_binding_size;
    if 4 * u64::from(end) <= limit {
        return Ok(0);
    }
    let base = start - start % (gpu.limits().min_storage_buffer_offset_alignment / 4).max(1);
    let what = format_args!("the span in bytes of the {name}");
    check_limit(what, 4 * u64::from(end - base), "max_storage_buffer_binding_size", limit)?;
    Ok(base)
}

impl Resource for AttributeBinding {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        let start = if self.interleaved { 0 } else { 4 * u64::from(self.base) };
        let limit = binder.gpu().limits().max_storage_buffer_binding_size;
        binder.buffer_at(&self.buffer, start, (self.buffer.size() - start).min(limit) / 4 * 4)?;
        binder.param(&[self.offset - self.base, self.stride])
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
