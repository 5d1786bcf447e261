//! Rendering meshes off screen, for pictures that go to a file.

use std::path::Path;

use anyhow::Result;
use gpu_core::{Batch, Canvas, Gpu, RenderTarget, wgpu};

use crate::output;
use crate::scenes::shading::clear_color;

pub(crate) const TARGET: RenderTarget = Canvas::RGBA8;

pub(crate) const SIZE: [u32; 2] = [1280, 960];
pub(crate) const ASPECT: f32 = SIZE[0] as f32 / SIZE[1] as f32;

/// Calls `prepare` to record compute work, then `draw` with a pass on [`TARGET`]. **Submits** both,
/// and returns RGBA pixels.
pub(crate) async fn render<T>(
    gpu: &Gpu,
    size: [u32; 2],
    prepare: impl FnOnce(&mut Batch<'_>) -> gpu_core::Result<T>,
    draw: impl FnOnce(&T, &mut wgpu::RenderPass<'_>),
) -> Result<Vec<u8>> {
    let canvas = Canvas::new(gpu, TARGET, size)?.background(clear_color());
    gpu.submit(|batch| {
        let prepared = prepare(batch)?;
        canvas.render_pass(batch, |pass| draw(&prepared, pass))
    })?;
    Ok(canvas.read().await?)
}

/// As [`render`] at the usual size, and saves the PNG.
pub(crate) async fn save<T>(
    gpu: &Gpu,
    path: &Path,
    prepare: impl FnOnce(&mut Batch<'_>) -> gpu_core::Result<T>,
    draw: impl FnOnce(&T, &mut wgpu::RenderPass<'_>),
) -> Result<()> {
    let pixels = render(gpu, SIZE, prepare, draw).await?;
    output::write_png(path, SIZE, image::ExtendedColorType::Rgba8, &pixels)
}
