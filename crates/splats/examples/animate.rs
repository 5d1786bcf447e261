//! Generates splats with one compute writer and animates them with another. They never leave the GPU.

use splats::glam::Vec3;
use splats::gpu_arrays::{ComputeWriter, WriteRange};
use splats::gpu_core::{Gpu, Shader, wgpu};
use splats::{Camera, GpuScene, Object, RenderOptions, TileRenderer, TileTarget, bundles};

const COUNT: u32 = 5000;
const SIDE: u32 = 128;

/// A disc like a sunflower's head.
const GENERATE: &str = "
fn texels(index: u32) -> Texels {
    let radius = sqrt(f32(index) / f32(COUNT));
    let angle = f32(index) * 2.399963;
    let center = radius * vec3f(cos(angle), 0.0, sin(angle));
    let color = mix(vec3f(0.4, 0.2, 0.1), vec3f(1.0, 0.8, 0.1), radius);
    let packed = pack_splat(Splat(center, vec3f(0.02, 0.005, 0.02), vec4f(0.0, 0.0, 0.0, 1.0), color, 0.9));
    return Texels(packed.a, packed.b);
}";

const RIPPLE: &str = "
fn texels(index: u32) -> Texels {
    var splat = rest_splat(index);
    splat.center.y += 0.15 * sin(8.0 * length(splat.center) - params.time);
    let packed = pack_splat(splat);
    return Texels(packed.a, packed.b);
}";

#[tokio::main(flavor = "current_thread")]
async fn main() -> splats::Result<()> {
    let gpu = Gpu::new().await?;
    let generate = Shader::new("generate", GENERATE)
        .include(&bundles::splat_functions())
        .constant("COUNT", COUNT);
    let generate = ComputeWriter::new(&gpu, &[bundles::splats()], &generate, &Default::default())?;
    let ripple =
        Shader::new("ripple", RIPPLE).include(&bundles::splat_reader("rest")).param::<f32>("time");
    let ripple = ComputeWriter::new(&gpu, &[bundles::splats()], &ripple, &Default::default())?;

    let all = WriteRange::new(0, COUNT);
    let mut rest = GpuScene::with_capacity(&gpu, COUNT, 0)?;
    let mut moved = GpuScene::with_capacity(&gpu, COUNT, 0)?;
    gpu.submit(|batch| rest.arrays_mut().write(batch, &generate, all, &[]))?;

    let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC;
    let view = gpu.texture_2d("frame", [SIDE; 2], wgpu::TextureFormat::Rgba8Unorm, usage)?;
    let texture = view.texture();
    let camera = Camera::look_at([SIDE; 2], 0.8, Vec3::new(0.0, 1.5, 2.5), Vec3::ZERO, Vec3::Y);
    let mut renderer = TileRenderer::new(&gpu, &RenderOptions::default())?;

    let mut last = Vec::new();
    for time in [0.0_f32, 1.0, 2.0] {
        let pending = gpu.submit(|batch| {
            moved.arrays_mut().write(
                batch,
                &ripple,
                all,
                &[("rest", rest.arrays()), ("time", &time)],
            )?;
            renderer.render(batch, &camera, &[Object::new(&moved)], &TileTarget::new(&view))?;
            batch.record_read_texture::<[u8; 4]>(texture.as_image_copy(), texture.size())
        })?;
        let pixels = pending.wait().await?;
        let covered = pixels.iter().filter(|pixel| pixel[3] > 127).count();
        println!("at time {time} the disc covers {covered} pixels");
        assert!(covered > 2000 && pixels != last);
        last = pixels;
    }
    Ok(())
}
