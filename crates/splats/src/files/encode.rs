//! Encodings that several formats' writers share. `decode` has their inverses.

use std::io::{self, Write};

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::decode::SH_C0;
use super::job::blocks;
use crate::scene::tree::{Point, Tree};
use crate::{Scene, Splat};

pub(super) fn dc_from_color(color: Vec3) -> Vec3 {
    (color - 0.5) / SH_C0
}

/// The logarithms of the scales, finite even where a scale is zero.
pub(super) fn log_scale(splat: &Splat) -> Vec3 {
    splat.scale.abs().max(Vec3::splat(f32::MIN_POSITIVE)).map(f32::ln)
}

/// The log scale, with each axis raised to at least 2⁻¹⁶ of the longest. A thinner axis looks the
/// same, and would widen a quantisation range that other splats share.
pub(super) fn visible_log_scale(splat: &Splat) -> Vec3 {
    const THINNEST: f32 = 1.0 / 65536.0;
    log_scale(&Splat {
        scale: splat.scale.abs().max(Vec3::splat(THINNEST * splat.size())),
        ..*splat
    })
}

/// The rotation at unit length.
pub(super) fn xyzw(splat: &Splat) -> [f32; 4] {
    Vec4::from(splat.rotation).normalize_or(Vec4::W).to_array()
}

pub(super) fn wxyz(splat: &Splat) -> [f32; 4] {
    let [x, y, z, w] = xyzw(splat);
    [w, x, y, z]
}

/// Encodes a unit quaternion as its "smallest three": the index of the largest component, and the
/// others after negating so that the largest is positive. They lie within ±1/√2.
pub(super) fn omit_largest(mut quat: [f32; 4]) -> (u8, Vec3) {
    let omitted = Vec4::from(quat).abs().max_position();
    quat[omitted..].rotate_left(1);
    ([0, 1, 2, 3][omitted], Vec3::from_slice(&quat) * quat[3].signum())
}

/// The nearest bytes.
pub(super) fn bytes(values: Vec4) -> [u8; 4] {
    (values + 0.5).as_u8vec4().to_array()
}

/// The nearest byte.
#[expect(clippy::cast_possible_truncation, reason = "the cast rounds down and saturates")]
pub(super) fn byte(value: f32) -> u8 {
    (value + 0.5) as u8
}

/// Writes `count` rows of `width` bytes, which `fill` makes on all threads, a block at a time.
pub(super) fn write_rows(
    out: &mut dyn Write,
    count: usize,
    width: usize,
    fill: impl Fn(usize, &mut [u8]) + Sync,
) -> io::Result<()> {
    /// The fewest rows in a rayon task. One row is too little work to schedule.
    const TASK: usize = 2048;
    let mut bytes = Vec::new();
    for block in blocks(if width == 0 { 0 } else { count }) {
        bytes.resize(block.len() * width, 0);
        let rows = bytes.par_chunks_mut(width).zip(block).with_min_len(TASK);
        rows.for_each(|(row, index)| fill(index, row));
        out.write_all(&bytes)?;
    }
    Ok(())
}

/// The splats' indices in k-d tree order. A distant background is ordered apart and comes last, so
/// that at most one chunk has to quantise both it and the subject.
pub(super) fn spatial_order(scene: &Scene) -> Vec<usize> {
    /// Splats beyond this many radii of the subject are background.
    const DISTANT: f32 = 4.0;
    let Some(bounds) = scene.bounds() else { return Vec::new() };
    let (middle, limit) = (bounds.center(), (DISTANT * bounds.radius()).powi(2));
    let numbered = (0..=u32::MAX).zip(scene.splats());
    let points = numbered.map(|(index, splat)| Point { position: splat.center, index });
    let (near, far) = points.partition(|point| point.position.distance_squared(middle) <= limit);
    let trees = [near, far].map(Tree::of_points);
    trees.iter().flat_map(Tree::points).map(|point| point.index as usize).collect()
}
