//! The box that splats are cropped to: its controls and its outline.

use glam::{Mat4, Vec3};
use gpu_core::{
    Batch, BoundPipeline, Gpu, RenderPipeline, RenderState, RenderTarget, Result, Shader, wgpu,
};
use splats::Bounds;

use crate::viewer::panel::Panel;

/// How far a face of the box can move beyond the scene's bounds, as a fraction of their size.
const MARGIN: f32 = 0.5;

pub(super) struct Crop {
    is_on: bool,
    /// For each axis of the world, where the faces are, from 0 to 1 across the bulk of the scene.
    spans: [[f32; 2]; 3],
    pipeline: RenderPipeline,
    outline: Option<BoundPipeline>,
}

impl Crop {
    pub(super) fn new(gpu: &Gpu, target: RenderTarget) -> Result<Self> {
        let shader = Shader::new("crop box", include_str!("crop.wgsl"))
            .constant("LINEAR_TARGET", target.color.is_srgb())
            .param::<Mat4>("to_clip")
            .param::<Vec3>("low")
            .param::<Vec3>("high")
            .param::<f32>("aspect");
        let topology = wgpu::PrimitiveTopology::TriangleStrip;
        let state = RenderState::new(target)
            .blend(wgpu::BlendState::ALPHA_BLENDING)
            .primitive(wgpu::PrimitiveState { topology, ..Default::default() });
        let pipeline = RenderPipeline::new(gpu, &shader, &state)?;
        Ok(Self { is_on: false, spans: [[0.0, 1.0]; 3], pipeline, outline: None })
    }

    pub(super) fn clear(&mut self) {
        (self.is_on, self.spans) = (false, [[0.0, 1.0]; 3]);
    }

    pub(super) fn controls(&mut self, panel: &mut Panel) {
        panel.toggle("Crop to a box", &mut self.is_on);
        if self.is_on {
            for (label, span) in ["Width", "Height", "Depth"].into_iter().zip(&mut self.spans) {
                panel.slider(
                    label,
                    format!("{:.0}%", 100.0 * (span[1] - span[0])),
                    span,
                    -MARGIN..=1.0 + MARGIN,
                );
            }
        }
    }

    /// The box in the world, where `bulk` is most of the scene.
    pub(super) fn bounds(&self, bulk: Bounds) -> Option<Bounds> {
        let corner = |end: usize| {
            bulk.min + (bulk.max - bulk.min) * Vec3::from(self.spans.map(|span| span[end]))
        };
        self.is_on.then(|| Bounds { min: corner(0), max: corner(1) })
    }

    pub(super) fn prepare(
        &mut self,
        batch: &mut Batch<'_>,
        bulk: Bounds,
        to_clip: Mat4,
        aspect: f32,
    ) -> Result<()> {
        let bind = |Bounds { min, max }| {
            self.pipeline.bind(
                batch,
                &[("to_clip", &to_clip), ("low", &min), ("high", &max), ("aspect", &aspect)],
            )
        };
        self.outline = self.bounds(bulk).map(bind).transpose()?;
        Ok(())
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let Some(outline) = &self.outline {
            outline.set(pass);
            pass.draw(0..4, 0..12);
        }
    }
}
