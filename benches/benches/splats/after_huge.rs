//! What one frame with huge tile lists leaves behind.

use anyhow::Result;
use gpu_core::wgpu::{TextureFormat, TextureUsages};
use pollster::block_on;
use resident_benches::{Record, wake};
use splats::glam::Vec3;
use splats::{GpuScene, Object, RenderOptions, Scene, Splat, TileRenderer, TileTarget};

use crate::case::Case;
use crate::stages;

/// Each fills the picture, so at 1080p they need 33 million entries.
const VEILS: usize = 4000;
/// More than the renderer waits before it gives room back.
const LATER_FRAMES: usize = 20;

/// Times `case` while the renderer still holds the huge frame's room, and notes its memory.
pub(crate) fn measure(case: &Case, scene: &GpuScene) -> Result<Record> {
    let (gpu, camera) = (scene.arrays().gpu(), &case.camera);
    let veil = Splat { opacity: 0.01, ..Splat::round(Vec3::ZERO, 100.0, Vec3::ONE) };
    let veils = GpuScene::new(gpu, &Scene::new(vec![veil; VEILS]))?;
    let color = case.target(gpu, TextureFormat::Rgba8Unorm, TextureUsages::STORAGE_BINDING)?;
    let (objects, target) = ([Object::new(scene)], TileTarget::new(&color));
    let megabytes_after = |renderer: &mut TileRenderer, objects: &[Object<'_>]| {
        block_on(renderer.render_complete(camera, objects, &target))?;
        anyhow::Ok(renderer.byte_len() as f64 / 1e6)
    };

    let mut renderer = TileRenderer::new(gpu, &RenderOptions::default())?;
    let before = megabytes_after(&mut renderer, &objects)?;
    wake(gpu, |batch| renderer.render(batch, camera, &objects, &target))?;
    megabytes_after(&mut renderer, &[Object::new(&veils)])?;
    // No news of frames arrives within one submit.
    let mut times = stages(gpu, 31, |batch| {
        batch.stage("frame", |batch| renderer.render(batch, camera, &objects, &target))
    })?;
    let most = renderer.byte_len() as f64 / 1e6;
    let later = (0..LATER_FRAMES).try_fold(0.0, |_, _| megabytes_after(&mut renderer, &objects))?;

    let samples = times.0.remove(0).1;
    let mut record = Record::new("splats-after-huge", scene.count().into(), "resident", samples);
    record.note("psnr_db", case.check(gpu, &color, case.least_psnr)?);
    record.note("mb_before", before).note("mb_at_most", most).note("mb_later", later);
    Ok(record)
}
