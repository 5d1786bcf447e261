//! Laying a picture of splats over the caller's render target.

use gpu_core::slot::Texture;
use gpu_core::{Batch, BoundPipeline, Gpu, RenderPipeline, RenderState, RenderTarget};
use gpu_core::{Result, Shader, wgpu};

/// How the colour values in a render target are encoded, as shaders see them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorSpace {
    /// Linear light: an HDR target, or any format whose name ends in `Srgb`.
    Linear,
    /// sRGB-encoded values, as in a plain `Unorm` surface.
    Encoded,
}

/// Draws a finished picture of splats into your render pass, in that pass's colour space.
///
/// Scenes are trained to blend in sRGB-encoded values, and look wrong if each splat is blended in
/// linear light. So render them, with either renderer, into a transparent texture of their own, and
/// convert afterwards. The picture fills the pass's viewport, whatever its depth, and is not
/// filtered: render it at the viewport's size.
#[derive(Debug)]
pub struct Compositor {
    pipeline: RenderPipeline,
    prepared: Option<BoundPipeline>,
}

impl Compositor {
    /// A compositor for passes like `target`, whose colours are in `space`.
    ///
    /// # Errors
    ///
    /// If the device cannot render to `target`, or blend in its colour format.
    pub fn new(gpu: &Gpu, target: RenderTarget, space: ColorSpace) -> Result<Self> {
        let shader = screen_shader("composite splats", include_str!("composite.wgsl"), space)
            .slot("background", unfiltered())
            .param::<u32>("has_background");
        let state = RenderState::new(target)
            .blend(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)
            .depth_test(false)
            .depth_write(false);
        Ok(Self { pipeline: RenderPipeline::new(gpu, &shader, &state)?, prepared: None })
    }

    /// Readies `picture`, which is premultiplied and sRGB-encoded, to be blended over the pass.
    ///
    /// In a linear pass, what shows through the splats is mixed with them in linear light, so a thin
    /// haze can differ from the trainer's. [`prepare_over`](Self::prepare_over) is exact.
    ///
    /// # Errors
    ///
    /// If `picture` is not a 2D float texture with one sample and `TEXTURE_BINDING`. Nothing is
    /// then drawn.
    pub fn prepare(&mut self, batch: &mut Batch<'_>, picture: &wgpu::TextureView) -> Result<()> {
        self.bind(batch, picture, None)
    }

    /// Readies `picture` over an opaque `background`, to replace what the pass holds. The two are
    /// mixed in encoded values, as in the trainer. `background` is in the pass's colour space, and
    /// cannot be its attachment.
    ///
    /// # Errors
    ///
    /// If either view is not of a 2D float texture with one sample and `TEXTURE_BINDING`. Nothing
    /// is then drawn.
    pub fn prepare_over(
        &mut self,
        batch: &mut Batch<'_>,
        picture: &wgpu::TextureView,
        background: &wgpu::TextureView,
    ) -> Result<()> {
        self.bind(batch, picture, Some(background))
    }

    /// Draws what was last prepared. It sets the pass's pipeline, and bind groups 0 and 1.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let Some(bound) = &self.prepared {
            bound.set(pass);
            pass.draw(0..3, 0..1);
        }
    }

    fn bind(
        &mut self,
        batch: &mut Batch<'_>,
        picture: &wgpu::TextureView,
        background: Option<&wgpu::TextureView>,
    ) -> Result<()> {
        self.prepared = None;
        let bound = self.pipeline.bind(
            batch,
            &[
                ("picture", picture),
                ("background", background.unwrap_or(picture)),
                ("has_background", &u32::from(background.is_some())),
            ],
        )?;
        self.prepared = Some(bound);
        Ok(())
    }
}

/// Adds `screen.wgsl`, the slot `picture` and the constant `LINEAR` to the fragment stage `wgsl`.
pub(crate) fn screen_shader(label: &str, wgsl: &'static str, space: ColorSpace) -> Shader {
    Shader::new(label, wgsl)
        .source("screen.wgsl", include_str!("screen.wgsl"))
        .constant("LINEAR", space == ColorSpace::Linear)
        .slot("picture", unfiltered())
}

pub(crate) fn unfiltered() -> Texture {
    Texture::new(wgpu::TextureSampleType::Float { filterable: false })
}
