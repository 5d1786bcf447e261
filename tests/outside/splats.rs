//! Renders one red splat, and looks at the middle of the picture.

use splats::glam::Vec3;
use splats::gpu_core::Gpu;
use splats::gpu_core::wgpu::{TextureFormat, TextureUsages};
use splats::{Camera, GpuScene, Object, RenderOptions, Scene, Splat, TileRenderer, TileTarget};

#[tokio::main(flavor = "current_thread")]
async fn main() -> splats::Result<()> {
    let gpu = Gpu::new().await?;
    let scene = GpuScene::new(&gpu, &Scene::new(vec![Splat::round(Vec3::ZERO, 0.5, Vec3::X)]))?;
    let camera = Camera::look_at([33, 33], 0.8, 3.0 * Vec3::Z, Vec3::ZERO, Vec3::Y);
    let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
    let view = gpu.texture_2d("picture", camera.size(), TextureFormat::Rgba8Unorm, usage)?;
    let mut renderer = TileRenderer::new(&gpu, &RenderOptions::default())?;
    renderer.render_complete(&camera, &[Object::new(&scene)], &TileTarget::new(&view)).await?;

    let pixels: Vec<[u8; 4]> = gpu.read_texture(view.texture()).await?;
    let [red, green, ..] = pixels[pixels.len() / 2];
    assert!(red > 200 && green == 0, "the middle has {red} of red and {green} of green");
    Ok(())
}
