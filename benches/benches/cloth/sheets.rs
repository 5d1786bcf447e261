//! One square of cotton, as a sheet, as a mesh, and by a dispatch for each colour.

use std::time::Instant;

use anyhow::{Result, ensure};
use cloth::{Collider, Environment, Fabric, PatternOptions, StepOptions};
use cloth_scenes::{FRAME, Kind, Scene, Strain};
use glam::{Affine3A, Vec2, Vec3, Vec4};
use gpu_core::Gpu;
use mesh_normals::{Weighting, vertex_normals};
use pollster::block_on;
use resident_benches::{Record, Suite};

use crate::per_colour::PerColour;
use crate::{note_strain, time_frames};

const FRAMES: u32 = 120;
const SPHERE: Vec4 = Vec4::new(0.2, -0.3, 0.45, 0.35);
/// With more substeps than this, the baseline's `f32` positions round gravity away.
const MAX_SUBSTEPS: u32 = 320;

/// Times a scene as a sheet and as a mesh, and returns the sheet's strain.
fn sheet_and_mesh(
    suite: &mut Suite,
    case: &str,
    scene: impl Fn(Kind) -> cloth::Result<Scene>,
) -> Result<Strain> {
    let mut run = |name, kind| -> Result<Strain> {
        let strain = scene(kind)?.strain_over(FRAMES)?;
        note_strain(suite.add(time_frames((case, name), &mut scene(kind)?, FRAMES)?), &strain);
        Ok(strain)
    };
    run("resident-mesh", Kind::Mesh)?;
    run("resident", Kind::Sheet)
}

/// Times the baseline at the fewest `substeps` that give it a mean strain of `goal`, or else at the last.
fn per_colour(
    suite: &mut Suite,
    case: &str,
    (mut scene, sphere): (Scene, Vec4),
    substeps: impl IntoIterator<Item = u32>,
    goal: f64,
) -> Result<()> {
    let (gpu, size) = (suite.gpu(), scene.cloth.vertex_count().into());
    let mut substeps = substeps.into_iter().peekable();
    while let Some(count) = substeps.next() {
        let mut baseline = PerColour::new(&mut scene, sphere, count)?;
        let strain = baseline.strain_over(FRAMES)?;
        if strain.mean() <= goal || substeps.peek().is_none() {
            let id = (case, size, "per-colour");
            let record = suite.time_gpu(id, &gpu, |_| Ok(()), |batch| baseline.step(batch))?;
            note_strain(record, &strain).note("substeps", count.into());
            break;
        }
    }
    Ok(())
}

/// Pinned along one side and released level.
pub(crate) fn swing(suite: &mut Suite, side: u32, with_baseline: bool) -> Result<()> {
    let gpu = suite.gpu();
    let scene = |kind| cloth_scenes::swing(&gpu, kind, side, PatternOptions::default());
    let goal = sheet_and_mesh(suite, "cloth-swing", scene)?.mean();
    if !with_baseline {
        return Ok(());
    }
    let substeps = [4, 2, 1].map(|part| MAX_SUBSTEPS / part);
    per_colour(suite, "cloth-swing", (scene(Kind::Sheet)?, Vec4::ZERO), substeps, goal)
}

/// A square of two metres that hangs by its top row in gusts, against a sphere.
fn hang(gpu: &Gpu, kind: Kind, side: u32) -> cloth::Result<Scene> {
    let pattern =
        kind.rectangle([side; 2], Vec2::splat(2.0), &PatternOptions::default().pins(0..side))?;
    let mut scene = Scene::new(gpu, kind, &pattern, Affine3A::IDENTITY, Fabric::COTTON)?;
    scene.cloth.set_environment(Environment::default().wind(Vec3::new(0.3, 0.0, 2.0)))?;
    scene.garment().set_colliders(&[Collider::sphere(SPHERE.truncate(), SPHERE.w)])?;
    Ok(scene)
}

/// A curtain in gusts. The baseline gets the crate's default of 20 substeps.
pub(crate) fn curtain(suite: &mut Suite, side: u32) -> Result<()> {
    let gpu = suite.gpu();
    sheet_and_mesh(suite, "cloth-sheet", |kind| hang(&gpu, kind, side))?;
    per_colour(suite, "cloth-sheet", (hang(&gpu, Kind::Sheet, side)?, SPHERE), [20], 0.0)
}

/// The wall time of whole frames, each waited for, with normals from the GPU and from the CPU.
pub(crate) fn round_trip(suite: &mut Suite, side: u32) -> Result<()> {
    let gpu = suite.gpu();
    let mut cloth = hang(&gpu, Kind::Sheet, side)?.cloth;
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
