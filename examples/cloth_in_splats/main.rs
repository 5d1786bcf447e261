//! Hangs a simulated banner in a tree made of splats. The blossom hides part of the banner, and the
//! banner hides part of the island. Nothing is read back but pictures.
//!
//! `cargo run --release --example cloth_in_splats [PICTURE.png]`

#[path = "../../crates/resident/src/scenes/splats/island.rs"]
mod island;

use anyhow::{Context, Result, ensure};
use cloth::{Cloth, ClothOptions, Environment, MeshRenderer, Pattern, PatternOptions};
use glam::{Affine3A, Vec3, vec2, vec3};
use gpu_core::wgpu::{self, TextureFormat, TextureUsages};
use gpu_core::{Canvas, Gpu, RenderTarget};
use splats::{Camera, ColorSpace, Compositor, GpuScene, TileRenderer, TileTarget};

const SIZE: [u32; 2] = [960, 720];
const COLUMNS: u32 = 40;
/// One sample, so that the splats can read the depth.
const TARGET: RenderTarget = Canvas::RGBA8.samples(1);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let gpu = Gpu::new().await?;
    let island = GpuScene::new(&gpu, &island::island())?;
    let camera = Camera::look_at(SIZE, 0.6, vec3(1.5, 1.2, 4.6), 0.35 * Vec3::Y, Vec3::Y);

    let mut cloth = Cloth::new(&gpu, &ClothOptions::default())?;
    let pins = PatternOptions::default().pins([0, COLUMNS / 2, COLUMNS - 1]);
    let banner = Pattern::sheet([COLUMNS; 2], vec2(0.7, 0.9), &pins)?;
    cloth.add(&banner, Affine3A::from_translation(vec3(0.25, 0.55, -0.05)))?;
    cloth.set_environment(Environment::default().wind(vec3(1.4, 0.0, -1.2)).gust_length(0.6))?;
    for _ in 0..60 {
        gpu.submit(|batch| cloth.step(batch, 1.0 / 60.0))?;
    }

    // First the cloth, as any opaque mesh would be drawn.
    let canvas = Canvas::new(&gpu, TARGET, SIZE)?.background(wgpu::Color::TRANSPARENT);
    let renderer = MeshRenderer::new(&gpu, TARGET)?;
    let (view, projection) = (camera.view(), camera.projection());
    let banner = gpu.submit(|batch| renderer.prepare(batch, &cloth.mesh(), view, projection))?;
    gpu.submit(|batch| canvas.render_pass(batch, |pass| banner.draw(pass)))?;
    let cloth_alone: Vec<[u8; 4]> = gpu.read_texture(canvas.picture().texture()).await?;

    // Then the splats that lie in front of the cloth's depth, blended over the cloth.
    let usage = TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING;
    let splats = gpu.texture_2d("splats", SIZE, TextureFormat::Rgba16Float, usage)?;
    let target = TileTarget::new(&splats).occluder(canvas.depth().context("TARGET has depth")?);
    let mut tiles = TileRenderer::new(&gpu, &Default::default())?;
    tiles.render_complete(&camera, &[(&island).into()], &target).await?;
    let mut compositor = Compositor::new(&gpu, TARGET, ColorSpace::Encoded)?;
    gpu.submit(|batch| {
        compositor.prepare(batch, &splats)?;
        canvas.render_pass(batch, |pass| {
            banner.draw(pass);
            compositor.draw(pass);
        })
    })?;
    let together: Vec<[u8; 4]> = gpu.read_texture(canvas.picture().texture()).await?;

    let on_cloth = || cloth_alone.iter().zip(&together).filter(|(alone, _)| alone[3] != 0);
    let (all, clear) =
        (on_cloth().count(), on_cloth().filter(|(alone, both)| alone == both).count());
    println!("the banner covers {all} pixels, and splats lie in front of {}", all - clear);
    ensure!(all / 2 < clear && clear < all * 49 / 50, "the banner should be partly hidden");

    if let Some(path) = std::env::args_os().nth(1) {
        let rgb: Vec<u8> = together.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
        image::save_buffer(path, &rgb, SIZE[0], SIZE[1], image::ColorType::Rgb8)?;
    }
    Ok(())
}
