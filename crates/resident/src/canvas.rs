//! Rendering meshes off screen, for pictures that go to a file.

use std::path::Path;

use anyhow::Result;
use gpu_core::wgpu::{self, TextureFormat};
use gpu_core::{Batch, Gpu, RenderTarget};

use crate::output;
use crate::scenes::attachments::{Attachments, attachment};

pub(crate) const TARGET: RenderTarget =
    RenderTarget::new(TextureFormat::Rgba8Unorm).depth(TextureFormat::Depth32Float).samples(4);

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
    let attachments = Attachments::new(gpu, TARGET, size)?;
    let picture = attachment(gpu, size, TARGET.color, 1)?;
    gpu.submit(|batch| {
        let prepared = prepare(batch)?;
        attachments.paint(batch, &picture, |pass| draw(&prepared, pass));
        Ok(())
    })?;
    Ok(gpu.read_texture(picture.texture()).await?)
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
