//! Renders a scene without a window, and reads the picture back.
//!
//! `cargo run -p splats --example picture -- [SCENE [PICTURE.png]]`

use splats::glam::{Affine3A, Vec3, Vec4};
use splats::gpu_core::Gpu;
use splats::gpu_core::wgpu::{TextureFormat, TextureUsages};
use splats::{Camera, GpuScene, Object, RenderOptions, Scene, Splat, TileRenderer, TileTarget};

const SIZE: [u32; 2] = [480, 360];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let scene = arguments.next().map_or_else(|| Ok(helix()), Scene::open)?;
    let bounds = scene.bounds().ok_or("the scene is empty")?;

    let gpu = Gpu::new().await?;
    let uploaded = GpuScene::new(&gpu, &scene)?;
    let upright =
        Affine3A::from_mat3(scene.axes().to_y_up()) * Affine3A::from_translation(-bounds.center());
    let camera =
        Camera::look_at(SIZE, 0.8, Vec3::new(0.0, 0.8, 2.5) * bounds.radius(), Vec3::ZERO, Vec3::Y);

    let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
    let view = gpu.texture_2d("picture", SIZE, TextureFormat::Rgba8Unorm, usage)?;
    let mut renderer = TileRenderer::new(&gpu, &RenderOptions::default())?;
    let objects = [Object::new(&uploaded).transform(upright)];
    renderer
        .render_complete(&camera, &objects, &TileTarget::new(&view).background(Vec4::W))
        .await?;

    let pixels: Vec<[u8; 4]> = gpu.read_texture(view.texture()).await?;
    let lit = pixels.iter().filter(|pixel| pixel[..3] != [0; 3]).count();
    println!("{} visible splats light {lit} pixels", renderer.sorter().read_count().await?);
    assert!(lit > 0);
    if let Some(path) = arguments.next() {
        image::save_buffer(path, pixels.as_flattened(), SIZE[0], SIZE[1], image::ColorType::Rgba8)?;
    }
    Ok(())
}

fn helix() -> Scene {
    let bead = |step: u16| {
        let along = f32::from(step) / 400.0;
        let (sin, cos) = (along * 25.0).sin_cos();
        Splat::round(
            Vec3::new(cos, 2.0 * along - 1.0, sin),
            0.04,
            Vec3::new(along, 0.5, 1.0 - along),
        )
    };
    Scene::new((0..400).map(bead).collect())
}
