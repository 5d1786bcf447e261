//! Streaming splats over HTTP, from a folder that the browser's test has written beside the page.

use anyhow::Result;
use gpu_core::{Gpu, RenderTarget, wgpu};
use splats::glam::Vec3;
use splats::{Camera, Levels, Object, QuadRenderer, Source, Stream};

/// How many splats the first frame drew and how many the last, then the errors.
pub(crate) async fn stream(gpu: &Gpu, folder: &str) -> Result<Vec<String>> {
    let levels = Levels::open(Source::http(folder), "lod-meta.json").await?;
    let mut stream = Stream::new(gpu, &levels, &Default::default())?;
    let target = RenderTarget::new(wgpu::TextureFormat::Rgba16Float);
    let mut renderer = QuadRenderer::new(gpu, target, &Default::default())?;
    let camera = Camera::look_at([64, 64], 0.8, Vec3::Z * 4.0, Vec3::ZERO, Vec3::Y);
    let mut report = Vec::new();
    for _ in 0..2 {
        gpu.submit(|batch| {
            stream.update(batch)?;
            renderer.prepare(batch, &camera, &[Object::new(stream.scene())])
        })?;
        report.push(renderer.sorter().read_count().await?.to_string());
        stream.finish_loading().await?;
    }
    report.extend(stream.take_errors().iter().map(ToString::to_string));
    Ok(report)
}
