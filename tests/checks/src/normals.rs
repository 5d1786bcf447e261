//! mesh-normals: every weighting on a mesh with irregular vertices, and tangents.

use anyhow::{Result, ensure};
use glam::{Vec2, Vec3, Vec4};
use gpu_core::bytemuck::cast_slice;
use gpu_core::{Buffer, Gpu};
use mesh_normals::{Attribute, Normals, NormalsOptions, Table, Tangents, Topology, Weighting};

/// A wavy cone: a tip with more neighbours than any fast path holds, and a rim with few.
pub(crate) async fn check(gpu: &Gpu) -> Result<()> {
    const RIM: u32 = 500;
    let rim = (0..RIM).map(|i| {
        let angle = std::f32::consts::TAU * i as f32 / RIM as f32;
        Vec2::from_angle(angle).extend(0.1 * (5.0 * angle).sin())
    });
    let points: Vec<Vec3> = rim.chain([Vec3::Z]).collect();
    let indices: Vec<u32> = (0..RIM).flat_map(|i| [RIM, i, (i + 1) % RIM]).collect();
    let topology = Topology::new(RIM + 1, &indices)?;
    let table = Table::new(gpu, &topology)?;
    let positions = Buffer::<f32>::from_slice(gpu, "positions", cast_slice(&points))?;
    let results = Buffer::<f32>::new(gpu, "normals", positions.capacity())?;
    let (from, to) = (Attribute::new(&positions, 0, 12), Attribute::new(&results, 0, 12));

    for weighting in [Weighting::Area, Weighting::Angle, Weighting::Uniform] {
        let normals = Normals::new(gpu, &NormalsOptions::default().weighting(weighting))?;
        gpu.submit(|batch| normals.compute(batch, &table, from, to))?;
        let expected = mesh_normals::vertex_normals(&topology, &points, weighting)?;
        let got = results.read(..).await?;
        let agree = cast_slice::<f32, Vec3>(&got)
            .iter()
            .zip(&expected)
            .all(|(a, b)| a.abs_diff_eq(*b, 1e-3));
        ensure!(agree, "the normals differ with {weighting:?} weights");
    }

    // With x and y as texture coordinates, every tangent leans towards +x.
    let tangents = Buffer::<Vec4>::new(gpu, "tangents", RIM + 1)?;
    let kernel = Tangents::new(gpu, &Default::default())?;
    gpu.submit(|batch| {
        kernel.compute(batch, &table, from, to, from, Attribute::new(&tangents, 0, 16))
    })?;
    let sound = |tangent: &Vec4| {
        tangent.x > 0.5 && tangent.truncate().is_normalized() && tangent.w.abs() == 1.0
    };
    ensure!(tangents.read(..).await?.iter().all(sound), "a tangent points the wrong way");
    Ok(())
}
