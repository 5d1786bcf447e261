//! A sheet that hangs by its top row in gusts, against a sphere.

use std::time::Instant;

use anyhow::{Result, ensure};
use cloth::{
    Cloth, ClothOptions, Collider, Environment, Fabric, Pattern, PatternOptions, StepOptions,
};
use glam::{Affine3A, Vec2, Vec3, Vec4};
use gpu_core::Gpu;
use mesh_normals::{Weighting, vertex_normals};
use pollster::block_on;
use resident_benches::{Record, Suite};

use crate::per_colour::PerColour;
use crate::{FRAME, Strain, run};

pub(crate) const SIZE: f32 = 2.0;
pub(crate) const SPHERE: Vec4 = Vec4::new(0.2, -0.3, 0.45, 0.35);
/// All that the baseline can model.
pub(crate) const FABRIC: Fabric = Fabric::COTTON
    .stretch_compliance(0.0)
    .shear_compliance(0.0)
    .bending_stiffness(0.0)
    .friction(0.0)
    .thickness(0.0);
/// In gusts the worst strain can double from one moment to another, so it is averaged over some.
const MOMENTS: u32 = 8;
const FRAMES_BETWEEN: u32 = 15;

pub(crate) fn environment() -> Environment {
    Environment::default().wind(Vec3::new(0.3, 0.0, 2.0))
}

fn sheet(side: u32) -> Result<Pattern> {
    Ok(Pattern::sheet([side; 2], Vec2::splat(SIZE), &PatternOptions::default().pins(0..side))?)
}

fn hang(gpu: &Gpu, sheet: &Pattern, fabric: Fabric) -> Result<Cloth> {
    let mut cloth = Cloth::new(gpu, &ClothOptions::default())?;
    cloth.set_environment(environment())?;
    let id = cloth.add(sheet, Affine3A::IDENTITY)?;
    cloth.garment_mut(id)?.set_fabric(fabric)?;
    cloth.garment_mut(id)?.set_colliders(&[Collider::sphere(SPHERE.truncate(), SPHERE.w)])?;
    Ok(cloth)
}

pub(crate) fn race(suite: &mut Suite, side: u32) -> Result<()> {
    let (gpu, sheet, size) = (suite.gpu(), sheet(side)?, u64::from(side * side));
    let mut baseline = PerColour::new(&gpu, &sheet, side)?;
    let strain = Strain::average(MOMENTS, || {
        run(&gpu, FRAMES_BETWEEN, |batch| baseline.step(batch))?;
        Strain::of(&sheet, &baseline.positions)
    })?;
    let record = suite.time_gpu(
        ("cloth-sheet", size, "per-colour"),
        &gpu,
        |_| Ok(()),
        |batch| baseline.step(batch),
    )?;
    strain.note(record);

    for (name, fabric) in [("resident", FABRIC), ("resident-cotton", Fabric::COTTON)] {
        let mut cloth = hang(&gpu, &sheet, fabric)?;
        let strain = Strain::average(MOMENTS, || {
            run(&gpu, FRAMES_BETWEEN, |batch| cloth.step(batch, FRAME).map(drop))?;
            Strain::of(&sheet, cloth.positions())
        })?;
        let bytes = cloth.byte_len();
        let record = suite.time_gpu(
            ("cloth-sheet", size, name),
            &gpu,
            |_| Ok(()),
            |batch| cloth.step(batch, FRAME).map(drop),
        )?;
        strain.note(record).note("bytes_per_particle", bytes as f64 / size as f64);
    }
    Ok(())
}

/// Whole frames by the clock, each waited for, with normals on the GPU and by way of the CPU.
pub(crate) fn round_trip(suite: &mut Suite, side: u32) -> Result<()> {
    let gpu = suite.gpu();
    let mut cloth = hang(&gpu, &sheet(side)?, FABRIC)?;
    for (name, on_cpu) in [("resident", false), ("cpu", true)] {
        let frame = |_| {
            let start = Instant::now();
            gpu.submit(|batch| {
                cloth.step_with(batch, FRAME, &StepOptions::default().skip_normals(on_cpu))
            })?;
            if on_cpu {
                let positions = block_on(cloth.positions().read(..))?;
                let normals = vertex_normals::<Vec3>(
                    cloth.topology(),
                    bytemuck::cast_slice(&positions),
                    Weighting::Area,
                )?;
                gpu.submit(|batch| {
                    cloth.normals().upload(batch, 0, bytemuck::cast_slice(&normals))
                })?;
            }
            block_on(gpu.idle())?;
            Ok(start.elapsed().as_secs_f64() * 1e3)
        };
        let times = (0..15).map(frame).collect::<Result<_>>()?;
        ensure!(Vec3::from_slice(&block_on(cloth.normals().read(..3))?).is_normalized());
        let bytes = u64::from(on_cpu) * 2 * cloth.positions().byte_len();
        suite
            .add(Record::new("cloth-round-trip", (side * side).into(), name, times))
            .note("bytes_moved", bytes as f64);
    }
    Ok(())
}
