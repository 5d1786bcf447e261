//! The slots of 2D textures and samplers, which wgpu's own views and samplers fill.

use wgpu::{TextureFormat, TextureSampleType, TextureUsages, TextureViewDimension};

use super::{Binder, Declaration, Resource, Slot};
use crate::{Error, Result};

/// A `texture_2d` to load from or sample, filled by a [`wgpu::TextureView`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Texture {
    sample_type: TextureSampleType,
    multisampled: bool,
}

impl Texture {
    /// A texture of this kind. Unfilterable float takes every float format, and depth formats too.
    pub fn new(sample_type: TextureSampleType) -> Self {
        Self { sample_type, multisampled: false }
    }

    /// Makes it a `texture_multisampled_2d`.
    pub fn multisampled(self, multisampled: bool) -> Self {
        Self { multisampled, ..self }
    }
}

impl Slot for Texture {
    fn declare(&self, declaration: &mut Declaration<'_>) -> Result<()> {
        let Self { sample_type, multisampled } = *self;
        let shape = if multisampled { "multisampled_2d" } else { "2d" };
        let ty = match sample_type {
            TextureSampleType::Depth => format!("texture_depth_{shape}"),
            TextureSampleType::Float { .. } => format!("texture_{shape}<f32>"),
            TextureSampleType::Sint => format!("texture_{shape}<i32>"),
            TextureSampleType::Uint => format!("texture_{shape}<u32>"),
        };
        let view_dimension = TextureViewDimension::D2;
        let binding = wgpu::BindingType::Texture { sample_type, view_dimension, multisampled };
        declaration.binding(binding, &format!("var SLOT: {ty}"));
        Ok(())
    }

    fn expects(&self) -> String {
        let samples = if self.multisampled { "several samples" } else { "one sample" };
        format!("a view of a {:?} texture with TEXTURE_BINDING and {samples}", self.sample_type)
    }
}

/// A `texture_storage_2d` to write, filled by a [`wgpu::TextureView`].
#[derive(Clone, Copy, Debug)]
pub struct StorageTexture(TextureFormat);

impl StorageTexture {
    /// A texture of this format.
    pub fn new(format: TextureFormat) -> Self {
        Self(format)
    }
}

impl Slot for StorageTexture {
    fn declare(&self, declaration: &mut Declaration<'_>) -> Result<()> {
        let format = self.0;
        let usages = format.guaranteed_format_features(declaration.gpu().features()).allowed_usages;
        if !usages.contains(TextureUsages::STORAGE_BINDING) {
            let what = format_args!("slot `{}`", declaration.name());
            return Err(Error::invalid(what, format_args!("shaders cannot write {format:?}")));
        }
        let binding = wgpu::BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format,
            view_dimension: TextureViewDimension::D2,
        };
        let texel = format!("{format:?}").to_lowercase();
        declaration.binding(binding, &format!("var SLOT: texture_storage_2d<{texel}, write>"));
        Ok(())
    }

    fn expects(&self) -> String {
        format!("a view of a {:?} texture with STORAGE_BINDING", self.0)
    }
}

impl Resource for wgpu::TextureView {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        let texture = self.texture();
        let (format, usage, samples) = (texture.format(), texture.usage(), texture.sample_count());
        let sampled = binder.slot::<Texture>().is_some_and(|slot| {
            usage.contains(TextureUsages::TEXTURE_BINDING) && slot.multisampled == (samples > 1)
        });
        let stored = binder
            .slot::<StorageTexture>()
            .is_some_and(|slot| usage.contains(TextureUsages::STORAGE_BINDING) && slot.0 == format);
        if !sampled && !stored {
            let given = format_args!("a {format:?} texture with {usage:?} and {samples} sample(s)");
            return Err(binder.mismatch(given));
        }
        binder.view(self);
        Ok(())
    }
}

/// A `sampler`, filled by a [`wgpu::Sampler`].
#[derive(Clone, Copy, Debug)]
pub struct Sampler(wgpu::SamplerBindingType);

impl Sampler {
    /// A sampler of this kind.
    pub fn new(kind: wgpu::SamplerBindingType) -> Self {
        Self(kind)
    }
}

impl Slot for Sampler {
    fn declare(&self, declaration: &mut Declaration<'_>) -> Result<()> {
        let variable = match self.0 {
            wgpu::SamplerBindingType::Comparison => "var SLOT: sampler_comparison",
            _ => "var SLOT: sampler",
        };
        declaration.binding(wgpu::BindingType::Sampler(self.0), variable);
        Ok(())
    }

    fn expects(&self) -> String {
        format!("a {:?} sampler", self.0)
    }
}

impl Resource for wgpu::Sampler {
    fn bind(&self, binder: &mut Binder<'_>) -> Result<()> {
        if binder.slot::<Sampler>().is_none() {
            return Err(binder.mismatch("a sampler"));
        }
        binder.sampler(self);
        Ok(())
    }
}
