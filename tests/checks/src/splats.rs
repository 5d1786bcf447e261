//! splats: a file's round trip, then both renderers and the compositor on a known pixel.

use anyhow::{Result, ensure};
use glam::Vec3;
use gpu_core::wgpu::TextureFormat;
use gpu_core::{Gpu, RenderTarget};
use splats::{Camera, ColorSpace, Compositor, GpuScene, Object, QuadRenderer, Scene, Splat};
use splats::{TileRenderer, TileTarget};

use crate::target::{SIDE, middle, pass, texture};

/// Half of the near red splat, then half of the far green one through it.
const EXPECTED: [u8; 4] = [128, 64, 0, 191];

pub(crate) async fn check(gpu: &Gpu) -> Result<()> {
    let splat = |z, color| Splat { opacity: 0.5, ..Splat::round(Vec3::Z * z, 0.3, color) };
    let behind_the_eye = splat(9.0, Vec3::Z);
    let splats = vec![splat(1.0, Vec3::X), behind_the_eye, splat(-1.0, Vec3::Y)];
    let mut ply = Vec::new();
    Scene::with_sh(splats, 3, vec![Vec3::ZERO; 45])?.write_ply(&mut ply)?;
    let scene = GpuScene::new(gpu, &Scene::from_bytes("three.ply", &ply)?)?;
    let objects = [Object::new(&scene)];
    let camera = Camera::look_at([SIDE; 2], 0.7, Vec3::Z * 5.0, Vec3::ZERO, Vec3::Y);

    let format = TextureFormat::Rgba8Unorm;
    let (picture, composed) = (texture(gpu, format), texture(gpu, format));
    let mesh_depth = texture(gpu, TextureFormat::Depth32Float);
    let expect = async |what: &str, view| {
        let pixel = middle(gpu, view).await?;
        ensure!(
            pixel.iter().zip(EXPECTED).all(|(got, wanted)| got.abs_diff(wanted) <= 2),
            "{what}: {pixel:?}"
        );
        Ok(())
    };

    let target = RenderTarget::new(format).depth(TextureFormat::Depth32Float);
    let mut quads = QuadRenderer::new(gpu, target, &Default::default())?;
    gpu.submit(|batch| {
        quads.prepare(batch, &camera, &objects)?;
        pass(batch, &composed, Some(&mesh_depth), |pass| quads.draw(pass));
        Ok(())
    })?;
    expect("quads", &composed).await?;
    ensure!(quads.sorter().read_count().await? == 2, "the splat behind the eye was kept");

    let (mut tiles, depth) =
        (TileRenderer::new(gpu, &Default::default())?, texture(gpu, TextureFormat::R32Float));
    let target = TileTarget::new(&picture).depth(&depth).occluder(&mesh_depth);
    tiles.render_complete(&camera, &objects, &target).await?;
    expect("tiles", &picture).await?;

    let mut compositor = Compositor::new(gpu, RenderTarget::new(format), ColorSpace::Encoded)?;
    gpu.submit(|batch| {
        compositor.prepare(batch, &picture)?;
        pass(batch, &composed, None, |pass| compositor.draw(pass));
        Ok(())
    })?;
    expect("the compositor", &composed).await
}
