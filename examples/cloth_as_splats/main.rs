//! Shows a simulated flag as Gaussian splats, one for each vertex, so that it can share a sort with
//! captured scenes. A compute writer makes them from the solver's buffers in every frame.
//!
//! `cargo run --release --example cloth_as_splats [PICTURE.png]`

use anyhow::{Result, ensure};
use cloth::{Cloth, ClothOptions, Environment, Pattern, PatternOptions};
use glam::{Affine3A, Vec3, Vec4, vec2, vec3};
use gpu_arrays::{ComputeWriter, WriteRange};
use gpu_core::wgpu::{TextureFormat, TextureUsages};
use gpu_core::{Gpu, Shader};
use splats::{Camera, GpuScene, Object, TileRenderer, TileTarget, bundles};

const SIZE: [u32; 2] = [480, 360];
const COLUMNS: u32 = 48;
const ROWS: u32 = 32;
/// Metres between neighbouring vertices.
const SPACING: f32 = 0.03;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let gpu = Gpu::new().await?;
    let hoist = PatternOptions::default().pins((0..ROWS).map(|row| row * COLUMNS));
    let size = SPACING * vec2((COLUMNS - 1) as f32, (ROWS - 1) as f32);
    let mut cloth = Cloth::new(&gpu, &ClothOptions::default())?;
    cloth.add(&Pattern::sheet([COLUMNS, ROWS], size, &hoist)?, Affine3A::IDENTITY)?;
    cloth.set_environment(Environment::default().wind(vec3(7.0, 0.0, 2.0)))?;

    let shader = Shader::new("vertex splats", include_str!("vertex_splats.wgsl"))
        .include(&bundles::splat_functions())
        .constant("COLUMNS", COLUMNS)
        .constant("SPACING", SPACING)
        .read::<f32>("positions")
        .read::<f32>("normals");
    let writer = ComputeWriter::new(&gpu, &[bundles::splats()], &shader, &Default::default())?;
    let mut scene = GpuScene::with_capacity(&gpu, cloth.vertex_count(), 0)?;
    for _ in 0..45 {
        gpu.submit(|batch| {
            cloth.step(batch, 1.0 / 60.0)?;
            scene.arrays_mut().write(
                batch,
                &writer,
                WriteRange::new(0, cloth.vertex_count()),
                &[("positions", cloth.positions()), ("normals", cloth.normals())],
            )
        })?;
    }

    let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
    let picture = gpu.texture_2d("picture", SIZE, TextureFormat::Rgba8Unorm, usage)?;
    let camera = Camera::look_at(SIZE, 0.6, vec3(0.0, 0.2, 3.0), -0.15 * Vec3::Y, Vec3::Y);
    let target = TileTarget::new(&picture).background(Vec4::W);
    let mut renderer = TileRenderer::new(&gpu, &Default::default())?;
    renderer.render_complete(&camera, &[Object::new(&scene)], &target).await?;

    let pixels: Vec<[u8; 4]> = gpu.read_texture(picture.texture()).await?;
    let covered = pixels.iter().filter(|pixel| pixel[..3] != [0; 3]).count();
    println!("{} splats cover {covered} pixels", scene.count());
    ensure!(covered > pixels.len() / 20, "the flag should be in the picture");
    if let Some(path) = std::env::args_os().nth(1) {
        image::save_buffer(path, pixels.as_flattened(), SIZE[0], SIZE[1], image::ColorType::Rgba8)?;
    }
    Ok(())
}
