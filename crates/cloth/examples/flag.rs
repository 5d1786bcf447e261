//! Flies a flag, writing it into an interleaved vertex buffer from an encoder of the caller's own.

use cloth::glam::{Affine3A, Vec2, Vec3};
use cloth::gpu_core::{Buffer, Gpu};
use cloth::{
    Attribute, Cloth, ClothOptions, Environment, Fabric, Pattern, PatternOptions, StepOptions,
};

const COLUMNS: u32 = 24;
const ROWS: u32 = 16;

#[tokio::main(flavor = "current_thread")]
async fn main() -> cloth::Result<()> {
    let gpu = Gpu::new().await?;
    let hoist = PatternOptions::default().pins((0..ROWS).map(|row| row * COLUMNS));
    let flag = Pattern::sheet([COLUMNS, ROWS], Vec2::new(1.5, 1.0), &hoist)?;
    let mut cloth = Cloth::new(&gpu, &ClothOptions::default())?;
    let id = cloth.add(&flag, Affine3A::from_translation(Vec3::X * 0.75))?;
    cloth.garment_mut(id)?.set_fabric(Fabric::SILK)?;
    cloth.set_environment(Environment::default().wind(Vec3::new(8.0, 0.0, 2.0)))?;

    // A position, a normal and two texture coordinates for each vertex.
    let vertices = Buffer::<f32>::new(&gpu, "vertices", 8 * cloth.vertex_count())?;
    let options = StepOptions::default()
        .positions(Attribute::wrap(vertices.raw(), 0, 32))
        .normals(Attribute::wrap(vertices.raw(), 12, 32));
    for _ in 0..60 {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        cloth.step_with(&mut gpu.batch(&mut encoder), 1.0 / 60.0, &options)?;
        gpu.queue().submit([encoder.finish()]);
    }

    let corner = vertices.read(8 * (COLUMNS - 1)..8 * COLUMNS).await?;
    let (position, normal) = (Vec3::from_slice(&corner), Vec3::from_slice(&corner[3..]));
    println!("the top of the fly is at {position:.2}, facing {normal:.2}");
    assert!(position.x > 1.0 && position.z > 0.05 && normal.is_normalized());
    Ok(())
}
