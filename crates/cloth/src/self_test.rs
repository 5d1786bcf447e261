//! This crate's kernels against known answers.

use bytemuck::cast_slice;
use glam::{Affine3A, Mat4, Vec2, Vec3};
use gpu_core::self_test::{Check, expect};
use gpu_core::{Buffer, Gpu, Result};

use crate::{BodyMesh, BodyOptions, Cloth, ClothOptions, Collider, Contact, Environment, Fabric};
use crate::{Pattern, PatternOptions, Pose, StepOptions};

/// This crate's [self-test](gpu_core::self_test): a few frames of scenes whose outcome is known from
/// mechanics.
pub const SELF_TEST: &[Check] = &[
    Check::new("falling and hanging", |gpu| Box::pin(fall_and_hang(gpu))),
    Check::new("layers on a body", |gpu| Box::pin(rest_on_a_body(gpu))),
];

const FRAMES: u32 = 6;
const SECONDS: f32 = FRAMES as f32 / 60.0;

/// One sheet falls freely. A sheet and a mesh hang from their top edges, the mesh from a joint.
async fn fall_and_hang(gpu: &Gpu) -> Result<()> {
    let options = ClothOptions::default().substep_rate(240).contact(Contact::Particles);
    let mut cloth = Cloth::new(gpu, &options)?;
    cloth.set_environment(Environment::default().air_density(0.0))?;
    // At this rate it needs coarser levels.
    let sheet = Pattern::sheet([24, 24], Vec2::ONE, &PatternOptions::default())?;
    let start: Vec<Vec3> = sheet.positions().collect();
    let falling = cloth.add(&sheet, Affine3A::IDENTITY)?;
    cloth.garment_mut(falling)?.set_fabric(Fabric::COTTON.damping(0.0))?;
    let top = PatternOptions::default().pins(0..24);
    let hanging = cloth.add(&Pattern::sheet([24, 24], Vec2::ONE, &top)?, Affine3A::IDENTITY)?;

    let options = top.skin(&[[0; 4]; 576], &[[1.0, 0.0, 0.0, 0.0]; 576]);
    let skinned =
        cloth.add(&Pattern::mesh(&start, sheet.indices(), &options)?, Affine3A::IDENTITY)?;
    let garment = cloth.garment_mut(skinned)?;
    garment.set_self_collision(true);
    garment.set_colliders(&[Collider::plane(Vec3::NEG_Y * 9.0, Vec3::Y)])?;
    let joints = Buffer::from_slice(gpu, "joints", &[Mat4::from_translation(Vec3::X * 3.0)])?;
    let poses = [(skinned, Pose::joints(&joints, 0))];
    for _ in 0..FRAMES {
        gpu.submit(|batch| {
            cloth.step_with(batch, 1.0 / 60.0, &StepOptions::default().poses(&poses))
        })?;
    }

    let (positions, normals) = (cloth.positions().read(..).await?, cloth.normals().read(..).await?);
    let (positions, normals): (&[Vec3], &[Vec3]) = (cast_slice(&positions), cast_slice(&normals));
    let (fallen, expected) = (start[0].y - positions[0].y, 9.81 * SECONDS * SECONDS / 2.0);
    let is_free = (fallen / expected - 1.0).abs() < 0.1;
    expect(is_free, || format!("the sheet fell {fallen} m, not {expected}"))?;
    for (garment, shift) in [(hanging, Vec3::ZERO), (skinned, Vec3::X * 3.0)] {
        let own = &positions[cloth.garment(garment)?.vertex_range().start as usize..];
        let [pin, below] = [12, 36].map(|vertex| own[vertex] - start[vertex] - shift);
        expect(pin.length() < 1e-4, || format!("a pin is off by {pin}"))?;
        expect(below.length() < expected / 2.0, || {
            format!("the vertex below a pin fell by {below}")
        })?;
    }
    let are_flat = normals.iter().all(|normal| normal.z.abs() > 0.9);
    expect(are_flat, || "flat cloth has tilted normals".into())
}

/// Two layers lie on a plate, beside a third garment that is bound to it and grabbed.
async fn rest_on_a_body(gpu: &Gpu) -> Result<()> {
    const WIDTH: f32 = 0.2;
    let Fabric { thickness, density, .. } = Fabric::COTTON;
    let level = |x: f32, height: f32| {
        Affine3A::from_translation(Vec3::new(x, height, 0.0))
            * Affine3A::from_rotation_x(-std::f32::consts::FRAC_PI_2)
    };
    let square = |side, width, options| Pattern::sheet([side; 2], Vec2::splat(width), &options);
    let mut cloth = Cloth::new(gpu, &ClothOptions::default().measure_loads(true))?;
    let plate = square(2, 1.0, PatternOptions::default())?;
    let corners: Vec<_> = plate.positions().collect();
    let plate = BodyMesh::new(&corners, plate.indices(), &BodyOptions::default().solid(true))?;
    let body = cloth.add_body(&plate, level(0.0, 0.0))?;

    let mut top = None;
    for layer in 1..=2 {
        let pattern = square(3 + u32::from(layer), WIDTH, PatternOptions::default())?;
        let id = *top.insert(cloth.add(&pattern, level(0.0, f32::from(layer) * thickness))?);
        let garment = cloth.garment_mut(id)?;
        garment.set_layer(Some(layer));
        garment.set_self_collision(true);
        garment.set_colliders(&[Collider::sphere(Vec3::Y, 0.01)])?;
    }
    let grabbed_garment =
        cloth.add(&square(2, WIDTH, PatternOptions::default().pins([0]))?, level(1.0, 1.0))?;
    cloth.bind(grabbed_garment, body)?;
    let hand = Vec3::new(1.05, 1.05, 0.1);
    cloth.garment_mut(grabbed_garment)?.grab(3, hand)?;
    for _ in 0..FRAMES {
        gpu.submit(|batch| cloth.step(batch, 1.0 / 60.0))?;
    }

    let eye = Vec3::new(0.02, 1.0, 0.01);
    let (pick, loads) =
        gpu.submit(|batch| Ok((cloth.pick(batch, eye, Vec3::NEG_Y)?, cloth.read_loads(batch)?)))?;
    let (pick, load) = (pick.wait().await?, loads.wait().await?.on_body(body).unwrap_or_default());
    let layers = pick.map_or(0.0, |pick| pick.position.y / thickness);
    let is_top = pick.map(|pick| pick.garment) == top && (layers - 2.0).abs() < 0.5;
    expect(is_top, || format!("a ray from above met {pick:?}"))?;
    let weight = 2.0 * density * WIDTH * WIDTH * 9.81;
    let carries_weight = (load.force.y / weight + 1.0).abs() < 0.2;
    expect(carries_weight, || format!("a weight of {weight} N gave {load:?}"))?;
    let grabbed = Vec3::from_slice(&cloth.positions().read(3 * cloth.vertex_count() - 3..).await?);
    expect(grabbed.abs_diff_eq(hand, 1e-4), || format!("a grabbed vertex is at {grabbed}"))
}
