//! wgpu-3dgs-viewer, with the layout nearest to ours: f16 harmonics and an f32 covariance.

use anyhow::{Context, Result};
use gpu_core::Gpu;
use gpu_core::wgpu::{TextureFormat, TextureUsages};
use resident_benches::Record;
use splats::Scene;
use splats::glam::{Mat4, UVec2, Vec3};
use wgpu_3dgs_viewer::core::GaussianPodWithShHalfCov3dSingleConfigs as Layout;
use wgpu_3dgs_viewer::core::{Gaussian, GaussianDisplayMode, GaussianShDegree};
use wgpu_3dgs_viewer::{CameraPod, Viewer};

use crate::case::{Case, draw_stage};
use crate::{QUAD_FRAMES, stages};

/// It clamps base colours and does not dilate, so its picture is like gsplat's but not the same.
const LEAST_PSNR: f64 = 18.0;

pub(crate) fn measure(gpu: &Gpu, case: &Case, scene: &Scene) -> Result<Record> {
    let gaussian = |(index, splat): (usize, &splats::Splat)| Gaussian {
        rot: splat.rotation,
        pos: splat.center,
        color: (splat.color.extend(splat.opacity) * 255.0 + 0.5).as_u8vec4(),
        sh: std::array::from_fn(|k| scene.sh(index).get(k).copied().unwrap_or_default()),
        scale: splat.scale,
    };
    let gaussians: Vec<_> = scene.splats().iter().enumerate().map(gaussian).collect();
    let format = TextureFormat::Rgba16Float;
    let mut viewer = Viewer::<Layout>::new(gpu.device(), format, &gaussians)?;

    // Its cameras have y up and look along -z.
    let turn = Mat4::from_scale(Vec3::new(1.0, -1.0, -1.0));
    let camera = CameraPod {
        view: turn * case.camera.view(),
        proj: case.camera.projection() * turn,
        size: UVec2::from(case.camera.size()).as_vec2(),
        _padding: [0; 2],
    };
    viewer.update_camera_with_pod(gpu.queue(), &camera);
    let degree = GaussianShDegree::new(scene.sh_degree().try_into()?).context("the SH degree")?;
    viewer.update_gaussian_transform(
        gpu.queue(),
        1.0,
        GaussianDisplayMode::Splat,
        degree,
        false,
        Default::default(),
    );

    let count = u32::try_from(scene.len())?;
    let color = case.target(gpu, format, TextureUsages::RENDER_ATTACHMENT)?;
    let times = stages(gpu, QUAD_FRAMES, |batch| {
        batch.stage("cull", |batch| {
            viewer.preprocessor.preprocess(batch.encoder(), count);
            Ok(())
        })?;
        batch.stage("sort by depth", |batch| {
            viewer.radix_sorter.sort(batch.encoder(), &viewer.radix_sort_indirect_args_buffer);
            Ok(())
        })?;
        draw_stage(batch, &color, |pass| {
            viewer.renderer.render_with_pass(pass, &viewer.indirect_args_buffer)
        })
    })?;
    let mut record = times.record(case, count.into(), "wgpu-3dgs-viewer");
    record.note("psnr_db", case.check(gpu, &color, LEAST_PSNR)?);
    Ok(record)
}
