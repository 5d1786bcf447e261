//! Cloth, in frames of 1/60 s with normals, and twenty substeps unless a record notes more.

mod garments;
mod per_colour;
mod sheets;

use anyhow::{Result, ensure};
use cloth::Pattern;
use glam::Vec3;
use gpu_core::{Batch, Buffer, Gpu, wgpu};
use pollster::block_on;
use resident_benches::{Record, Suite};

const FRAME: f32 = 1.0 / 60.0;

fn main() -> Result<()> {
    let mut suite = Suite::new()?;
    let software = suite.gpu().info().device_type == wgpu::DeviceType::Cpu;
    if software {
        println!("skipped the large cloths: this is a software adapter");
    }
    let scaled = |side| if software { 24 } else { side };
    for side in if software { vec![24] } else { vec![64, 256, 708, 2048] } {
        if suite.wants(&format!("cloth-sheet/{side}")) {
            sheets::race(&mut suite, side)?;
        }
    }
    if suite.wants("cloth-round-trip") {
        sheets::round_trip(&mut suite, scaled(708))?;
    }
    if suite.wants("cloth-skirts") && !software {
        garments::skirts(&mut suite)?;
    }
    if suite.wants("cloth-pile") {
        garments::pile(&mut suite, scaled(256))?;
    }
    if suite.wants("cloth-build") || suite.wants("cloth-mesh") {
        garments::build(&mut suite, scaled(709))?;
    }
    suite.finish()
}

/// Runs some frames and waits for them.
fn run(
    gpu: &Gpu,
    frames: u32,
    mut frame: impl FnMut(&mut Batch<'_>) -> gpu_core::Result<()>,
) -> Result<()> {
    (0..frames).try_for_each(|_| gpu.submit(&mut frame))?;
    Ok(block_on(gpu.idle())?)
}

/// How far the sides of the triangles are from their lengths at rest, in percent.
struct Strain {
    mean: f64,
    worst: f64,
    /// The percentage of them that is within 5%.
    close: f64,
}

impl Strain {
    /// `positions` are those of one or more garments of `pattern`.
    fn of(pattern: &Pattern, positions: &Buffer<f32>) -> Result<Self> {
        let (rest, positions): (Vec<_>, _) =
            (pattern.positions().collect(), block_on(positions.read(..))?);
        let (mut sum, mut worst, mut close, mut count) = (0.0, 0.0_f64, 0.0, 0.0);
        for points in bytemuck::cast_slice::<f32, Vec3>(&positions).chunks(rest.len()) {
            for &[a, b, c] in pattern.indices().as_chunks().0 {
                for [from, to] in [[a, b], [b, c], [c, a]].map(|side| side.map(|end| end as usize))
                {
                    let ratio = points[from].distance(points[to]) / rest[from].distance(rest[to]);
                    let strain = 100.0 * f64::from(ratio - 1.0).abs();
                    (sum, worst, count) = (sum + strain, worst.max(strain), count + 1.0);
                    close += if strain <= 5.0 { 100.0 } else { 0.0 };
                }
            }
        }
        ensure!(sum.is_finite(), "the cloth is not finite");
        Ok(Self { mean: sum / count, worst, close: close / count })
    }

    fn average(moments: u32, mut next: impl FnMut() -> Result<Self>) -> Result<Self> {
        let all = (0..moments).map(|_| next()).collect::<Result<Vec<_>>>()?;
        let of =
            |figure: fn(&Self) -> f64| all.iter().map(figure).sum::<f64>() / f64::from(moments);
        Ok(Self { mean: of(|s| s.mean), worst: of(|s| s.worst), close: of(|s| s.close) })
    }

    fn note<'r>(&self, record: &'r mut Record) -> &'r mut Record {
        record
            .note("mean_strain_percent", self.mean)
            .note("worst_strain_percent", self.worst)
            .note("edges_within_5_percent", self.close)
    }
}
