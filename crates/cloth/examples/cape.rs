//! Hangs a cape on a running, turning figure of capsules. The cape is skinned on the GPU from the
//! figure's joint matrices, and nothing is read back until the check at the end.

use cloth::glam::{Affine3A, Mat4, Quat, Vec2, Vec3};
use cloth::gpu_core::{Buffer, Gpu};
use cloth::{Cloth, ClothOptions, Collider, Pattern, PatternOptions, Pose, Result, StepOptions};

const COLUMNS: u32 = 12;
const ROWS: u32 = 20;
const CHEST_RADIUS: f32 = 0.16;

/// Where the figure stands: it speeds up around a circle, facing its own +z.
fn root(time: f32) -> Affine3A {
    let turned = Quat::from_rotation_y(0.6 * time * time);
    Affine3A::from_rotation_translation(turned, turned * Vec3::NEG_X * 3.0)
}

/// The two shoulders, which swing against each other and bob with each stride.
fn joints(time: f32) -> [Mat4; 2] {
    let bob = Mat4::from_translation(Vec3::Y * 0.03 * (18.0 * time).sin());
    let collar = Mat4::from_translation(Vec3::new(0.0, 1.0, -0.2));
    [1.0, -1.0].map(|side| bob * Mat4::from_rotation_y(side * 0.1 * (9.0 * time).sin()) * collar)
}

/// The legs and the chest, in the world.
fn body(time: f32) -> [Collider; 3] {
    let capsule = |a, b, radius| {
        Collider::capsule(root(time).transform_point3(a), root(time).transform_point3(b), radius)
    };
    let leg = |side: f32| {
        let hip = Vec3::new(0.1 * side, 0.9, 0.0);
        let swing = Quat::from_rotation_x(side * 0.7 * (9.0 * time).sin());
        capsule(hip, hip + swing * Vec3::NEG_Y * 0.8, 0.08)
    };
    [leg(1.0), leg(-1.0), capsule(Vec3::Y, Vec3::Y * 1.4, CHEST_RADIUS)]
}

/// Pinned at the collar, held near the back below it, and free from there down.
fn cape() -> Result<Pattern> {
    let vertices = 0..COLUMNS * ROWS;
    let distances = vertices.clone().map(|vertex| match vertex / COLUMNS {
        row @ 0..4 => 0.02 * row as f32,
        _ => f32::INFINITY,
    });
    let across = vertices.map(|vertex| (vertex % COLUMNS) as f32 / (COLUMNS - 1) as f32);
    let weights: Vec<_> = across.map(|right| [1.0 - right, right, 0.0, 0.0]).collect();
    let options = PatternOptions::default()
        .max_distances(distances)
        .skin(&vec![[0, 1, 0, 0]; weights.len()], &weights);
    Pattern::sheet([COLUMNS, ROWS], Vec2::new(0.55, 1.0), &options)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let gpu = Gpu::new().await?;
    let matrices = Buffer::<Mat4>::new(&gpu, "joints", 2)?;
    let mut cloth = Cloth::new(&gpu, &ClothOptions::default())?;
    let id = cloth.add(&cape()?, root(0.0))?;

    let mut time = 0.0;
    for _ in 0..90 {
        time += 1.0 / 60.0;
        let garment = cloth.garment_mut(id)?;
        garment.set_transform(root(time))?;
        garment.set_colliders(&body(time))?;
        gpu.submit(|batch| {
            matrices.upload(batch, 0, &joints(time))?;
            let poses = [(id, Pose::joints(&matrices, 0))];
            cloth.step_with(batch, 1.0 / 60.0, &StepOptions::default().poses(&poses))
        })?;
    }

    let world = cloth.positions().read(..).await?;
    let seen_by_figure = |point| root(time).inverse().transform_point3(Vec3::from_slice(point));
    let points: Vec<_> = world.chunks(3).map(seen_by_figure).collect();
    let hem = points[(COLUMNS * ROWS - COLUMNS / 2) as usize];
    println!("the hem flies {:.2} m behind the figure, {:.2} m above the ground", -hem.z, hem.y);
    assert!(hem.z < -0.4, "the cape streams out");
    let outside_chest =
        |point: &Vec3| point.distance(Vec3::Y * point.y.clamp(1.0, 1.4)) > CHEST_RADIUS;
    assert!(points.iter().all(outside_chest));
    Ok(())
}
