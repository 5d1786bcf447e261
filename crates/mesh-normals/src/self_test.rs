//! This crate's kernels against known answers.

use bytemuck::cast_slice;
use glam::{Vec2, Vec3, Vec4};
use gpu_core::self_test::{Check, expect_each};
use gpu_core::{Buffer, Gpu, Result};

use crate::{Attribute, Normals, NormalsOptions, Table, Tangents, Topology, Weighting, Weld};

/// This crate's [self-test](gpu_core::self_test): normals with every weighting, and tangents.
pub const SELF_TEST: &[Check] = &[
    Check::new("normals", |gpu| Box::pin(normals(gpu))),
    Check::new("tangents", |gpu| Box::pin(tangents(gpu))),
];

/// The triangles of the cone.
const RIM: u32 = 500;

/// A cone whose tip has a ring with a long tail, and whose rim vertices have short, open rings. The
/// rim ends on a copy of its first vertex, which is welded to it.
fn cone(wave: f32, height: f32) -> Result<(Vec<Vec3>, Topology)> {
    let rim = (0..=RIM).map(|i| {
        let angle = std::f32::consts::TAU * (i % RIM) as f32 / RIM as f32;
        Vec2::from_angle(angle).extend(wave * (5.0 * angle).sin())
    });
    let points: Vec<Vec3> = rim.chain([Vec3::Z * height]).collect();
    let indices: Vec<u32> = (0..RIM).flat_map(|i| [RIM + 1, i, i + 1]).collect();
    let topology = Topology::new(RIM + 2, &indices)?.welded(Weld::exact(&points)?)?;
    Ok((points, topology))
}

async fn normals(gpu: &Gpu) -> Result<()> {
    let (points, topology) = cone(0.1, 1.0)?;
    let table = Table::new(gpu, &topology)?;
    let positions = Buffer::<f32>::from_slice(gpu, "positions", cast_slice(&points))?;
    for weighting in [Weighting::Area, Weighting::Angle, Weighting::Uniform] {
        let normals = Normals::new(gpu, &NormalsOptions::default().weighting(weighting))?;
        let apart = Buffer::<f32>::new(gpu, "normals", positions.capacity())?;
        let vertices = Vec::from_iter(points.iter().flat_map(|&point| [point, Vec3::ZERO]));
        let vertices = Buffer::<f32>::from_slice(gpu, "vertices", cast_slice(&vertices))?;
        gpu.submit(|batch| {
            let (from, to) = (Attribute::new(&positions, 0, 12), Attribute::new(&apart, 0, 12));
            normals.compute(batch, &table, from, to)?;
            let (from, to) = (Attribute::new(&vertices, 0, 24), Attribute::new(&vertices, 12, 24));
            normals.compute(batch, &table, from, to)
        })?;

        let known = crate::vertex_normals(&topology, &points, weighting)?;
        let (apart, vertices) = (apart.read(..).await?, vertices.read(..).await?);
        let between =
            Vec::from_iter(vertices.chunks(6).map(|vertex| Vec3::from_slice(&vertex[3..])));
        for found in [cast_slice(&apart), &between[..]] {
            let what = format_args!("the normals by {weighting:?}");
            expect_each(what, found, &known, |a, b| a.abs_diff_eq(*b, 1e-3))?;
        }
    }
    Ok(())
}

/// On a flat disc with x and y as its texture coordinates, every tangent is +x.
async fn tangents(gpu: &Gpu) -> Result<()> {
    let (points, topology) = cone(0.0, 0.0)?;
    let table = Table::new(gpu, &topology)?;
    let positions = Buffer::<f32>::from_slice(gpu, "positions", cast_slice(&points))?;
    let normals = Buffer::from_slice(gpu, "normals", &vec![Vec4::Z; points.len()])?;
    let tangents = Buffer::<Vec4>::new(gpu, "tangents", normals.capacity())?;
    let kernel = Tangents::new(gpu, &Default::default())?;
    gpu.submit(|batch| {
        let (from, to) = (Attribute::new(&positions, 0, 12), Attribute::new(&tangents, 0, 16));
        kernel.compute(batch, &table, from, Attribute::new(&normals, 0, 16), from, to)
    })?;
    let known = vec![Vec3::X.extend(1.0); points.len()];
    expect_each("the tangents", &tangents.read(..).await?, &known, |a, b| a.abs_diff_eq(*b, 1e-3))
}
