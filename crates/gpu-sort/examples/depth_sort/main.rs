//! Culls, depth-sorts and draws an application's own particles, on its own device and in its own
//! encoder. Only the picture is read back.

use std::error::Error;

use gpu_core::glam::{Vec3, Vec4, vec3, vec4};
use gpu_core::wgpu::util::DeviceExt;
use gpu_core::{
    Buffer, Canvas, Gpu, RenderPipeline, RenderState, RenderTarget, Shader, bytemuck, wgpu,
};
use gpu_sort::{Compact, Draw, DrawArguments, Order, RadixSort, gpu_core};

gpu_core::wgsl_struct! {
    struct Particle {
        position: Vec3,
        radius: f32,
        color: Vec4,
    }
}

const COUNT: u32 = 10_000;
const TARGET: RenderTarget = RenderTarget::new(wgpu::TextureFormat::Rgba8Unorm);
const SIDE: u32 = 64;

/// A translucent blue cloud around the line of sight, half of it behind the camera. The nearest
/// particle is red and comes first, so it shows only if they are drawn back to front.
fn particle(index: u32) -> Particle {
    if index == 0 {
        return Particle { position: Vec3::Z * 0.5, radius: 0.1, color: vec4(1.0, 0.0, 0.0, 1.0) };
    }
    let (turn, side) = (index as f32, if index.is_multiple_of(2) { 1.0 } else { -1.0 });
    let position =
        vec3((turn * 1.3).sin() * 3.0, (turn * 2.9).sin() * 3.0, side * (6.0 + turn.sin()));
    Particle { position, radius: 0.2, color: vec4(0.2, 0.4, 1.0, 0.5) }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    // What the application has already.
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = instance.request_adapter(&Default::default()).await?;
    let (device, queue) = adapter.request_device(&Default::default()).await?;
    let own_particles = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("particles"),
        contents: bytemuck::cast_slice(&(0..COUNT).map(particle).collect::<Vec<_>>()),
        usage: wgpu::BufferUsages::STORAGE,
    });

    // Once.
    let gpu = Gpu::from_wgpu(device.clone(), queue.clone())?;
    let particles = Buffer::<Particle>::wrap(&gpu, "particles", &own_particles)?;
    let (depths, order) = (Buffer::new(&gpu, "depths", COUNT)?, Buffer::new(&gpu, "order", COUNT)?);
    let key = Shader::new("cull", include_str!("cull.wgsl")).read::<Particle>("particles");
    let cull = Compact::new(&gpu, &key, &Default::default())?;
    let mut sort = RadixSort::new(&gpu, &Default::default())?;
    let arguments = DrawArguments::new(&gpu)?;
    let shader = Shader::new("draw", include_str!("draw.wgsl"))
        .read::<Particle>("particles")
        .read::<u32>("order");
    let topology = wgpu::PrimitiveTopology::TriangleStrip;
    let state = RenderState::new(TARGET)
        .blend(wgpu::BlendState::ALPHA_BLENDING)
        .primitive(wgpu::PrimitiveState { topology, ..Default::default() });
    let pipeline = RenderPipeline::new(&gpu, &shader, &state)?;
    let canvas = Canvas::new(&gpu, TARGET, [SIDE; 2])?;

    // Every frame.
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut batch = gpu.batch(&mut encoder);
    let visible = cull.compact(&mut batch, &depths, &order, COUNT, &[("particles", &particles)])?;
    sort.sort_pairs(&mut batch, &depths, &order, visible, Order::descending())?;
    arguments.write(&mut batch, visible, Draw::instances(4))?;
    let bound = pipeline.bind(&mut batch, &[("particles", &particles), ("order", &order)])?;
    canvas.render_pass(&mut batch, |pass| {
        bound.set(pass);
        pass.draw_indirect(arguments.buffer().raw(), 0);
    })?;
    batch.finish();
    queue.submit([encoder.finish()]);

    let pixels = gpu.read_texture::<u32>(canvas.picture().texture()).await?;
    let pixel = |x: usize, y: usize| pixels[y * SIDE as usize + x].to_le_bytes();
    assert_eq!(pixel(32, 32), [255, 0, 0, 255], "the nearest particle is on top");
    assert!(pixel(20, 32)[2] > 200, "the cloud is beside it");
    println!("drew the visible ones of {COUNT} particles, back to front");
    Ok(())
}
