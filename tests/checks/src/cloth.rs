//! cloth: a sheet and a skinned mesh, with colliders and self-collision.

use anyhow::{Result, ensure};
use cloth::{
    Cloth, ClothOptions, Collider, Environment, Fabric, Pattern, PatternOptions, Pose, StepOptions,
};
use glam::{Affine3A, Mat4, Vec2, Vec3};
use gpu_core::bytemuck::cast_slice;
use gpu_core::{Buffer, Gpu};

const FRAMES: u32 = 6;
const SECONDS: f32 = FRAMES as f32 / 60.0;

pub(crate) async fn check(gpu: &Gpu) -> Result<()> {
    let mut cloth = Cloth::new(gpu, &ClothOptions::default().substep_rate(240))?;
    cloth.set_environment(Environment::default().air_density(0.0))?;
    let sheet = Pattern::sheet([8, 8], Vec2::ONE, &PatternOptions::default())?;
    let start: Vec<Vec3> = sheet.positions().collect();
    let falling = cloth.add(&sheet, Affine3A::IDENTITY)?;
    cloth.garment_mut(falling)?.set_fabric(Fabric::COTTON.damping(0.0))?;

    let options =
        PatternOptions::default().pins(0..8).skin(&[[0; 4]; 64], &[[1.0, 0.0, 0.0, 0.0]; 64]);
    let worn = cloth.add(&Pattern::mesh(&start, sheet.indices(), &options)?, Affine3A::IDENTITY)?;
    let garment = cloth.garment_mut(worn)?;
    garment.set_self_collision(true);
    garment.set_colliders(&[Collider::plane(Vec3::NEG_Y * 9.0, Vec3::Y)])?;
    let joints = Buffer::from_slice(gpu, "joints", &[Mat4::from_translation(Vec3::X * 3.0)])?;
    let poses = [(worn, Pose::joints(&joints, 0))];
    for _ in 0..FRAMES {
        gpu.submit(|batch| {
            cloth.step_with(batch, 1.0 / 60.0, &StepOptions::default().poses(&poses))
        })?;
    }

    let (positions, normals) = (cloth.positions().read(..).await?, cloth.normals().read(..).await?);
    let (positions, normals): (&[Vec3], &[Vec3]) = (cast_slice(&positions), cast_slice(&normals));
    let (fallen, expected) = (start[0].y - positions[0].y, 9.81 * SECONDS * SECONDS / 2.0);
    ensure!((fallen / expected - 1.0).abs() < 0.1, "the sheet fell {fallen} m, not {expected}");
    let pin = positions[cloth.garment(worn)?.vertex_range().start as usize];
    ensure!(pin.abs_diff_eq(start[0] + Vec3::X * 3.0, 1e-4), "a skinned pin is at {pin}");
    ensure!(normals.iter().all(|normal| normal.z.abs() > 0.9), "flat cloth has tilted normals");
    Ok(())
}
