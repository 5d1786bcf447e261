//! Many garments, self-collision, and building a pattern.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cloth::{Cloth, ClothOptions, Collider, Environment, Pattern, PatternOptions};
use glam::{Affine3A, Quat, Vec2, Vec3};
use pollster::block_on;
use resident_benches::{Record, Suite, test_data};

use crate::{FRAME, Strain, run};

/// The `v` and `f` lines of an OBJ file of triangles.
fn read_obj(text: &str) -> Result<(Vec<Vec3>, Vec<u32>)> {
    let (mut coordinates, mut indices) = (Vec::new(), Vec::new());
    for mut words in text.lines().map(str::split_whitespace) {
        let kind = words.next();
        for word in words.take(3) {
            match kind {
                Some("v") => coordinates.push(word.parse()?),
                Some("f") => {
                    indices.push(word.split('/').next().context("an index")?.parse::<u32>()? - 1)
                }
                _ => {}
            }
        }
    }
    Ok((coordinates.chunks(3).map(Vec3::from_slice).collect(), indices))
}

/// A hundred skirts in the wind, each on two legs.
pub(crate) fn skirts(suite: &mut Suite) -> Result<()> {
    let Some(path) = test_data("cloth-skirts", "meshes/garment_skirt.obj") else { return Ok(()) };
    let (positions, indices) = read_obj(&std::fs::read_to_string(path)?)?;
    let heights = || positions.iter().map(|position| position.y);
    let (bottom, top) = (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
    let waist = (0..).zip(heights()).filter(|&(_, y)| y >= top - 0.05 * (top - bottom));
    let skirt = Pattern::mesh(
        &positions,
        &indices,
        &PatternOptions::default().pins(waist.map(|(vertex, _)| vertex)),
    )?;

    let gpu = suite.gpu();
    let mut cloth = Cloth::new(&gpu, &ClothOptions::default())?;
    cloth.set_environment(Environment::default().wind(Vec3::new(1.0, 0.0, 2.0)))?;
    for index in 0..100_u8 {
        let place = Vec3::new((index % 10).into(), 0.0, (index / 10).into());
        let id = cloth.add(&skirt, Affine3A::from_translation(place))?;
        let leg =
            |x| Collider::capsule(place + Vec3::new(x, top - 0.1, 0.0), place + Vec3::X * x, 0.06);
        cloth.garment_mut(id)?.set_colliders(&[leg(-0.07), leg(0.07)])?;
    }
    run(&gpu, 120, |batch| cloth.step(batch, FRAME).map(drop))?;
    let strain = Strain::of(&skirt, cloth.positions())?;
    let id = ("cloth-skirts", u64::from(100 * skirt.particle_count()), "resident");
    strain.note(suite.time_gpu(
        id,
        &gpu,
        |_| Ok(()),
        |batch| cloth.step(batch, FRAME).map(drop),
    )?);
    Ok(())
}

/// A sheet that falls edge first onto a floor. Every frame of the fall and the pile is a sample.
pub(crate) fn pile(suite: &mut Suite, side: u32) -> Result<()> {
    // The default of 20 leaves too many edges strained to meet the target.
    const SUBSTEPS: u32 = 30;
    let gpu = suite.gpu();
    let sheet = Pattern::sheet([side; 2], Vec2::splat(2.0), &PatternOptions::default())?;
    let mut cloth = Cloth::new(&gpu, &ClothOptions::default().substep_rate(60 * SUBSTEPS))?;
    let askew = Quat::from_rotation_x(0.06) * Quat::from_rotation_z(0.25);
    let id = cloth.add(&sheet, Affine3A::from_rotation_translation(askew, Vec3::Y * 1.25))?;
    let garment = cloth.garment_mut(id)?;
    garment.set_colliders(&[Collider::plane(Vec3::ZERO, Vec3::Y)])?;
    garment.set_self_collision(true);
    run(&gpu, 1, |batch| cloth.step(batch, FRAME).map(drop))?;
    let mut times = Vec::new();
    for _ in 0..6 {
        let timings = gpu.submit(|batch| {
            batch.time(gpu_core::Split::OuterStages, |batch| {
                (0..20).try_for_each(|_| {
                    batch.stage("frame", |batch| cloth.step(batch, FRAME).map(drop))
                })
            })
        })?;
        times.extend(
            block_on(timings.wait())?.spans().iter().map(|span| span.duration.as_secs_f64() * 1e3),
        );
    }
    let slowest = times.iter().copied().fold(0.0, f64::max);
    let strain = Strain::of(&sheet, cloth.positions())?;
    let overflows = block_on(cloth.overflows().read(..))?[0];
    let record = suite.add(Record::new("cloth-pile", (side * side).into(), "resident", times));
    record.note("substeps", SUBSTEPS.into());
    strain.note(record).note("slowest_ms", slowest).note("overflows", overflows.into());
    Ok(())
}

/// From the triangles of a mesh, pinned at three places, to the end of its first step.
pub(crate) fn build(suite: &mut Suite, side: u32) -> Result<()> {
    let sheet = Pattern::sheet([side; 2], Vec2::splat(2.0), &PatternOptions::default())?;
    let positions: Vec<_> =
        sheet.positions().map(|point| point.with_z(0.1 * (9.0 * point.x).sin())).collect();
    let gpu = suite.gpu();
    let mut cloth = Cloth::new(&gpu, &ClothOptions::default())?;
    let start = Instant::now();
    let pattern = Pattern::mesh(
        &positions,
        sheet.indices(),
        &PatternOptions::default().pins([0, side / 2, side - 1]),
    )?;
    cloth.add(&pattern, Affine3A::IDENTITY)?;
    run(&gpu, 1, |batch| cloth.step(batch, 0.0).map(drop))?;
    let time = start.elapsed().as_secs_f64() * 1e3;
    ensure!(Strain::of(&pattern, cloth.positions())?.worst < 0.1, "the mesh is not at rest");
    suite.add(Record::new("cloth-build", sheet.indices().len() as u64 / 3, "resident", vec![time]));
    let id = ("cloth-mesh", pattern.particle_count().into(), "resident");
    suite.time_gpu(id, &gpu, |_| Ok(()), |batch| cloth.step(batch, FRAME).map(drop))?;
    Ok(())
}
