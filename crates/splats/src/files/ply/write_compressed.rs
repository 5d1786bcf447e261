//! Writing PlayCanvas's compressed PLY.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::{self, Write};

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::compressed::CHUNK;
use super::write::write_preamble;
use crate::files::Result;
use crate::files::encode::{
    byte, omit_largest, spatial_order, visible_log_scale, write_rows, wxyz,
};
use crate::files::losses::Losses;
use crate::scene::sh_count;
use crate::{Scene, Splat};

/// PlayCanvas reads no higher band.
const MAX_SH_DEGREE: u32 = 3;
const MAX_COEFFICIENT: f32 = 4.0;
const VECTOR_BITS: [u32; 3] = [11, 10, 11];

pub(in crate::files) fn write(
    scene: &Scene,
    out: &mut dyn Write,
    losses: &mut Losses,
) -> Result<()> {
    let coefficients = sh_count(losses.keep_bands(MAX_SH_DEGREE));
    losses.drop_origin();
    losses.clamp_opacities(1.0);
    losses.clamp_harmonics(MAX_COEFFICIENT);
    let order = spatial_order(scene);
    let chunks: Vec<_> =
        order.par_chunks(CHUNK).map(|indices| Chunk::new(scene, indices, losses)).collect();
    losses.note_displaced(chunks.iter().map(|chunk| chunk.displaced).sum())?;

    write_header(scene, out, coefficients)?;
    for chunk in &chunks {
        let ends = chunk.ranges.iter().flat_map(|range| [range.min, range.max]);
        ends.flat_map(<[f32; 3]>::from)
            .try_for_each(|value| out.write_all(&value.to_le_bytes()))?;
    }
    for chunk in &chunks {
        out.write_all(chunk.rows.as_flattened().as_flattened())?;
    }
    Ok(write_rows(out, order.len(), 3 * coefficients, |place, row| {
        for (k, coefficient) in scene.sh(order[place])[..coefficients].iter().enumerate() {
            // A byte stands for the middle of its step.
            let steps = *coefficient * (128.0 / MAX_COEFFICIENT) + 127.5;
            (0..3).for_each(|channel| row[channel * coefficients + k] = byte(steps[channel]));
        }
    })?)
}

fn write_header(scene: &Scene, mut out: &mut dyn Write, coefficients: usize) -> io::Result<()> {
    write_preamble(scene, &mut out)?;
    writeln!(out, "element chunk {}", scene.len().div_ceil(CHUNK))?;
    for names in [["x", "y", "z"], ["scale_x", "scale_y", "scale_z"], ["r", "g", "b"]] {
        for end in ["min", "max"] {
            names.iter().try_for_each(|name| writeln!(out, "property float {end}_{name}"))?;
        }
    }
    writeln!(out, "element vertex {}", scene.len())?;
    for name in ["position", "rotation", "scale", "color"] {
        writeln!(out, "property uint packed_{name}")?;
    }
    if coefficients > 0 {
        writeln!(out, "element sh {}", scene.len())?;
    }
    (0..3 * coefficients).try_for_each(|i| writeln!(out, "property uchar f_rest_{i}"))?;
    writeln!(out, "end_header")
}

struct Chunk {
    /// The quantisation ranges of the centres, the log scales and the colours.
    ranges: [Range; 3],
    rows: Vec<[[u8; 4]; 4]>,
    displaced: usize,
}

impl Chunk {
    fn new(scene: &Scene, indices: &[usize], losses: &Losses) -> Self {
        let splats: Vec<Splat> = indices.iter().map(|&index| scene.splats()[index]).collect();
        let log_scales: Vec<_> = splats.iter().map(visible_log_scale).collect();
        let centers = Range::of(splats.iter().map(|splat| splat.center));
        let scales = Range::of(log_scales.iter().copied());
        let colors = Range::of(splats.iter().map(|splat| splat.color));
        let turns = Range { min: Vec3::splat(-FRAC_1_SQRT_2), max: Vec3::splat(FRAC_1_SQRT_2) };
        let row = |(splat, &log_scale): (&Splat, &Vec3)| {
            let (omitted, others) = omit_largest(wxyz(splat));
            [
                centers.pack(splat.center, VECTOR_BITS),
                u32::from(omitted) << 30 | turns.pack(others, [10; 3]),
                scales.pack(log_scale, VECTOR_BITS),
                colors.pack(splat.color, [8; 3]) << 8 | u32::from(byte(255.0 * splat.opacity)),
            ]
            .map(u32::to_le_bytes)
        };
        let is_displaced =
            |splat: &&Splat| losses.is_displaced(splat, centers.rounded(splat.center, VECTOR_BITS));
        Self {
            ranges: [centers, scales, colors],
            rows: splats.iter().zip(&log_scales).map(row).collect(),
            displaced: splats.iter().filter(is_displaced).count(),
        }
    }
}

#[derive(Clone, Copy)]
struct Range {
    min: Vec3,
    max: Vec3,
}

impl Range {
    fn of(values: impl Iterator<Item = Vec3>) -> Self {
        let (min, max) =
            values.fold((Vec3::MAX, Vec3::MIN), |(min, max), v| (min.min(v), max.max(v)));
        Self { min, max }
    }

    /// Quantises `value` to fields of these bit widths. Also returns each field's greatest value.
    fn steps(self, value: Vec3, bits: [u32; 3]) -> (UVec3, UVec3) {
        let last = (UVec3::ONE << UVec3::from(bits)) - 1;
        // Where the range is empty this is NaN, which the cast makes 0.
        let along = (value - self.min) / (self.max - self.min);
        ((along * last.as_vec3() + 0.5).as_uvec3().min(last), last)
    }

    /// Quantises `value` into one word, with x in the highest bits.
    fn pack(self, value: Vec3, bits: [u32; 3]) -> u32 {
        let (steps, _) = self.steps(value, bits);
        (steps.x << bits[1] | steps.y) << bits[2] | steps.z
    }

    /// `value` as a reader will decode it.
    fn rounded(self, value: Vec3, bits: [u32; 3]) -> Vec3 {
        let (steps, last) = self.steps(value, bits);
        self.min + (self.max - self.min) * steps.as_vec3() / last.as_vec3()
    }
}
