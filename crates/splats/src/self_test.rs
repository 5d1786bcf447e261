//! This crate's kernels against known answers.

use glam::{Vec2, Vec3, Vec4};
use gpu_core::self_test::{Check, expect, expect_each, scrambled};
use gpu_core::wgpu::{self, TextureFormat, TextureUsages, TextureView};
use gpu_core::{Batch, Gpu, RenderTarget, Result};

use crate::{Camera, ColorSpace, Compositor, GpuScene, Object, QuadRenderer, Scene, Splat};
use crate::{Layer, Levels, RenderOptions, TileRenderer, TileTarget};

/// This crate's [self-test](gpu_core::self_test): every pixel of a small picture from each way
/// of drawing, and a pick.
pub const SELF_TEST: &[Check] = &[
    Check::new("quad renderer", |gpu| Box::pin(quads(gpu))),
    Check::new("tile renderer", |gpu| Box::pin(tiles(gpu))),
    Check::new("levels of detail", |gpu| Box::pin(levels(gpu))),
    Check::new("layer", |gpu| Box::pin(layer(gpu))),
];

/// Several tiles, with ragged ones at two edges.
const SIDE: u32 = 40;
/// The splats' radius in pixels.
const RADIUS: f32 = 4.0;
/// More than a workgroup loads at once.
const SPLATS: u32 = 300;
const FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// From the eye to the nearest splat. At that distance a metre is a pixel.
const DISTANCE: f32 = 1000.0;

/// Round splats from near to far.
fn splats() -> impl Iterator<Item = Splat> {
    (0..SPLATS).map(|index| {
        let [x, y, red, green] = scrambled(index).to_le_bytes().map(|byte| f32::from(byte) / 255.0);
        let center = ((Vec2::new(x, y) - 0.5) * SIDE as f32).extend(-0.1 * index as f32);
        Splat { opacity: 0.3, ..Splat::round(center, RADIUS, Vec3::new(red, green, 0.5)) }
    })
}

/// Those splats out of order, and one behind the eye.
fn scene() -> Scene {
    let behind = Splat::round(Vec3::Z * 2.0 * DISTANCE, RADIUS, Vec3::Z);
    let mut splats = Vec::from_iter(splats().chain([behind]));
    splats.sort_by(|a, b| a.center.x.total_cmp(&b.center.x));
    let sh = vec![Vec3::ZERO; 15 * splats.len()];
    Scene::with_sh(splats, 3, sh).expect("degree 3 has 15 coefficients")
}

/// Its view is so narrow that a round splat stays round.
fn camera() -> Camera {
    let fov = 2.0 * (SIDE as f32 / 2.0 / DISTANCE).atan();
    Camera::look_at([SIDE; 2], fov, Vec3::Z * DISTANCE, Vec3::ZERO, Vec3::Y)
}

/// Each splat's colour and its weight in a pixel, from the definition: Gaussians widened by 0.3
/// square pixels, and blended front to back.
fn shares(splats: &[Splat], [x, y]: [u32; 2]) -> impl Iterator<Item = (Vec3, f32)> {
    let point = (Vec2::new(x as f32, y as f32) + 0.5 - SIDE as f32 / 2.0) * Vec2::new(1.0, -1.0);
    splats.iter().scan(1.0, move |transmittance, splat| {
        let scale = DISTANCE / (DISTANCE - splat.center.z);
        let squared = point.distance_squared(splat.center.truncate() * scale);
        let alpha = splat.opacity * (-0.5 * squared / ((RADIUS * scale).powi(2) + 0.3)).exp();
        let share = if alpha < 1.0 / 255.0 { 0.0 } else { *transmittance * alpha };
        *transmittance -= share;
        Some((splat.color, share))
    })
}

fn known_picture() -> Vec<Vec4> {
    let splats = Vec::from_iter(splats());
    let pixel = |index: u32| {
        let shares = shares(&splats, [index % SIDE, index / SIDE]);
        shares.map(|(color, share)| color.extend(1.0) * share).sum()
    };
    (0..SIDE * SIDE).map(pixel).collect()
}

async fn expect_picture(gpu: &Gpu, what: &str, view: &TextureView) -> Result<()> {
    let pixels = gpu.read_texture::<[half::f16; 4]>(view.texture()).await?;
    let found = Vec::from_iter(pixels.into_iter().map(|pixel| Vec4::from(pixel.map(f32::from))));
    expect_each(what, &found, &known_picture(), |a, b| a.abs_diff_eq(*b, 0.03))
}

async fn quads(gpu: &Gpu) -> Result<()> {
    let (scene, picture) = (GpuScene::new(gpu, &scene())?, texture(gpu, FORMAT)?);
    let mut quads = QuadRenderer::new(gpu, RenderTarget::new(FORMAT), &Default::default())?;
    gpu.submit(|batch| {
        quads.prepare(batch, &camera(), &[Object::new(&scene)])?;
        clear_and_draw(batch, &picture, None, |pass| quads.draw(pass));
        Ok(())
    })?;
    let visible = quads.sorter().read_count().await?;
    expect(visible == SPLATS, || format!("{visible} splats are visible, not {SPLATS}"))?;
    expect_picture(gpu, "the pixels", &picture).await?;

    let pixel = [SIDE / 2; 2];
    let pick = gpu.submit(|batch| quads.record_pick(batch, pixel))?.wait().await?;
    let splats = Vec::from_iter(splats());
    let most = shares(&splats, pixel).map(|(_, share)| share).fold(0.0, f32::max);
    let is_right = pick.is_some_and(|pick| (pick.weight - most).abs() < 0.01);
    expect(is_right, || format!("the pick is {pick:?}, but its weight should be {most}"))
}

async fn tiles(gpu: &Gpu) -> Result<()> {
    let (scene, picture, composed) =
        (GpuScene::new(gpu, &scene())?, texture(gpu, FORMAT)?, texture(gpu, FORMAT)?);
    let mut tiles = TileRenderer::new(gpu, &Default::default())?;
    let depth = texture(gpu, TextureFormat::R32Float)?;
    let target = TileTarget::new(&picture).depth(&depth);
    tiles.render_complete(&camera(), &[Object::new(&scene)], &target).await?;
    let depths = gpu.read_texture::<f32>(depth.texture()).await?;
    let stray = depths.iter().find(|&&z| !(DISTANCE - 1.0..DISTANCE + 31.0).contains(&z));
    expect(stray.is_none(), || format!("a pixel's depth is {stray:?}, outside the splats"))?;
    expect_picture(gpu, "the pixels", &picture).await?;

    let mut compositor = Compositor::new(gpu, RenderTarget::new(FORMAT), ColorSpace::Encoded)?;
    gpu.submit(|batch| {
        compositor.prepare(batch, &picture)?;
        clear_and_draw(batch, &composed, None, |pass| compositor.draw(pass));
        Ok(())
    })?;
    expect_picture(gpu, "the composited pixels", &composed).await
}

/// A budget that covers the scene changes nothing, and a smaller one is kept.
async fn levels(gpu: &Gpu) -> Result<()> {
    let (scene, picture) =
        (GpuScene::from_levels(gpu, &Levels::new(&scene()))?, texture(gpu, FORMAT)?);
    let (objects, target) = ([Object::new(&scene)], TileTarget::new(&picture));
    let mut tiles = TileRenderer::new(gpu, &RenderOptions::default().budget(2 * SPLATS))?;
    tiles.render_complete(&camera(), &objects, &target).await?;
    expect_picture(gpu, "the pixels", &picture).await?;

    tiles.set_budget(Some(SPLATS / 2));
    tiles.render_complete(&camera(), &objects, &target).await?;
    let drawn = tiles.sorter().read_count().await?;
    let is_kept = (SPLATS / 8..=SPLATS / 2).contains(&drawn);
    expect(is_kept, || format!("a budget of {} drew {drawn} splats", SPLATS / 2))
}

/// With no meshes in the pass, a layer must give the plain picture.
async fn layer(gpu: &Gpu) -> Result<()> {
    let (scene, picture) = (GpuScene::new(gpu, &scene())?, texture(gpu, FORMAT)?);
    let depth = texture(gpu, TextureFormat::Depth32Float)?;
    let target = RenderTarget::new(FORMAT).depth(TextureFormat::Depth32Float);
    let mut layer = Layer::new(gpu, target, ColorSpace::Encoded, &Default::default())?;
    gpu.submit(|batch| {
        clear_and_draw(batch, &picture, Some(&depth), |_| {});
        layer.prepare(batch, &camera(), &[Object::new(&scene)], [&picture, &depth], [0, 0])?;
        clear_and_draw(batch, &picture, Some(&depth), |pass| layer.draw(pass));
        Ok(())
    })?;
    expect_picture(gpu, "the pixels", &picture).await
}

fn texture(gpu: &Gpu, format: TextureFormat) -> Result<TextureView> {
    let mut usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    usage.set(TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC, !format.has_depth_aspect());
    gpu.texture_2d("self-test picture", [SIDE; 2], format, usage)
}

/// Clears the colour, and any depth to the far plane.
fn clear_and_draw(
    batch: &mut Batch<'_>,
    view: &TextureView,
    depth: Option<&TextureView>,
    draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
) {
    let ops = Default::default();
    let color =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), ..Default::default() });
    let attach =
        |view| wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None };
    let descriptor = wgpu::RenderPassDescriptor {
        color_attachments: &[Some(color)],
        depth_stencil_attachment: depth.map(attach),
        ..Default::default()
    };
    batch.render_pass(&descriptor, draw);
}
