//! Scenes that show whether a fabric is the same at every resolution.

use cloth::glam::{Affine3A, Vec2, Vec3};
use cloth::gpu_core::Gpu;
use cloth::{Cloth, ClothOptions, Collider, Fabric, PatternOptions, Result};

use crate::{Kind, Scene, level};

/// The scenes' fabric.
pub const COTTON: Fabric = Fabric::COTTON.drag(0.0);
/// How far the cantilever overhangs, from midway between its two pinned rows.
const OVERHANG: f32 = 0.0682;

fn square(gpu: &Gpu, kind: Kind, side: u32, options: &PatternOptions) -> Result<Scene> {
    Scene::new(gpu, kind, &kind.rectangle([side; 2], Vec2::ONE, options)?, level(0.0), COTTON)
}

/// Pinned along one side and released level.
///
/// # Errors
/// If the device cannot hold it.
pub fn swing(gpu: &Gpu, kind: Kind, side: u32, options: PatternOptions) -> Result<Scene> {
    square(gpu, kind, side, &options.pins(0..side))
}

/// Where the middle of the swing's hem is after each frame of its first second, at `substeps` a frame.
///
/// # Errors
/// If a step fails.
pub fn hem_path(gpu: &Gpu, kind: Kind, side: u32, substeps: u32) -> Result<Vec<Vec3>> {
    let pattern = kind.rectangle([side; 2], Vec2::ONE, &PatternOptions::default().pins(0..side))?;
    let cloth = Cloth::new(gpu, &ClothOptions::default().substep_rate(60 * substeps))?;
    let mut scene = Scene::with(cloth, gpu, kind, &pattern, level(0.0), COTTON)?;
    let middle = [side / 2, (side - 1) / 2].map(|column| (side * (side - 1) + column) as usize);
    (0..60)
        .map(|_| scene.run(1).map(|points| points[middle[0]].midpoint(points[middle[1]])))
        .collect()
}

/// Pinned at two neighbouring corners and released level.
///
/// # Errors
/// If the device cannot hold it.
pub fn corners(gpu: &Gpu, kind: Kind, side: u32, options: PatternOptions) -> Result<Scene> {
    square(gpu, kind, side, &options.pins([0, side - 1]))
}

/// Not pinned, and released level on a capsule of 10 cm radius that lies along x.
///
/// # Errors
/// If the device cannot hold it.
pub fn draped(gpu: &Gpu, kind: Kind, side: u32) -> Result<Scene> {
    let mut scene = square(gpu, kind, side, &PatternOptions::default())?;
    let [start, end] = [-1.0, 1.0].map(|x| Vec3::new(x, -0.11, 0.0));
    scene.garment().set_colliders(&[Collider::capsule(start, end, 0.1)])?;
    Ok(scene)
}

/// The angle in degrees below level at which the chord of a clamped strip settles. The strip is
/// eight particles wide, and overhangs its clamp by `edges` + 0.5 edges.
///
/// # Errors
/// If a step fails.
pub fn cantilever(gpu: &Gpu, kind: Kind, edges: u32, bending_stiffness: f32) -> Result<f32> {
    let size = Vec2::new(7.0, edges as f32 + 1.0) * OVERHANG / (edges as f32 + 0.5);
    let strip = kind.rectangle([8, edges + 2], size, &PatternOptions::default().pins(0..16))?;
    let fabric = COTTON.bending_stiffness(bending_stiffness).damping(20.0);
    let positions = Scene::new(gpu, kind, &strip, level(0.0), fabric)?.run(70)?;
    let mean = |points: &[Vec3]| points.iter().sum::<Vec3>() / points.len() as f32;
    let chord = mean(&positions[positions.len() - 8..]) - mean(&positions[..16]);
    Ok((-chord.y).atan2(chord.z).to_degrees())
}

/// The stretch of a hanging metre of jersey, eight particles wide, divided by the stretch that its
/// compliance predicts.
///
/// # Errors
/// If a step fails.
pub fn hanging_strip(gpu: &Gpu, kind: Kind, rows: u32) -> Result<f32> {
    let size = Vec2::new(7.0 / (rows - 1) as f32, 1.0);
    let strip = kind.rectangle([8, rows], size, &PatternOptions::default().pins(0..8))?;
    let fabric = Fabric::JERSEY.drag(0.0).damping(30.0);
    let positions = Scene::new(gpu, kind, &strip, Affine3A::IDENTITY, fabric)?.run(60)?;
    let hem = positions[positions.len() - 8..].iter().map(|point| point.y).sum::<f32>() / 8.0;
    // The mean tension is half the weight of a metre.
    Ok((-0.5 - hem) / (fabric.density * 9.81 * fabric.stretch_compliance / 2.0))
}
