//! Merging two splats into one, and what that costs in the picture.

use glam::{DMat3, DVec3, Mat3A, Quat, Vec3, Vec3A};

use super::Splat;
use super::transform::principal_axes;

/// When shapes are compared, each is widened by this share of its own variance. Two discs that
/// nearly share a plane then count as alike, as they look.
const BLUR: f32 = 0.01;
/// What a difference of 1 in a colour channel costs, beside the divergence of the shapes.
const COLOR_COST: f32 = 30.0;

/// A splat's weight in a merge: its opacity times its area.
fn weight(splat: &Splat) -> f64 {
    // Keep the weight positive, so that a mean of invisible splats is defined.
    (f64::from(splat.opacity) * f64::from(splat.area())).max(1e-60)
}

/// The splat that has the weight, mean and covariance of both, and `b`'s share in it. Its opacity
/// may exceed 1. If `flat`, it is a disc whose `scale.z` is zero.
pub(super) fn merge(a: &Splat, b: &Splat, flat: bool) -> (Splat, f32) {
    let total = weight(a) + weight(b);
    let share = weight(b) / total;
    let apart = (b.center - a.center).as_dvec3();
    let covariance = covariance(a) * (1.0 - share)
        + covariance(b) * share
        + DMat3::from_cols(apart * apart.x, apart * apart.y, apart * apart.z)
            * (share * (1.0 - share));
    let (rotation, scale) = shape_of(covariance, flat);
    #[expect(clippy::cast_possible_truncation, reason = "splats are f32")]
    let (share, total) = (share as f32, total as f32);
    let mut merged = Splat {
        center: a.center.lerp(b.center, share),
        scale,
        rotation,
        color: a.color.lerp(b.color, share),
        opacity: a.opacity.max(0.0) + b.opacity.max(0.0),
    };
    merged.opacity = merged.opacity.min(total / merged.area());
    (merged, share)
}

/// The rotation and scales of a covariance. If `flat`, the smallest scale is z, and zero.
pub(crate) fn shape_of(covariance: DMat3, flat: bool) -> (Quat, Vec3) {
    // `principal_axes` decomposes M·Mᵀ. For a symmetric M that has M's eigenvectors, and the scales
    // that it returns are M's eigenvalues.
    let (mut rotation, mut variance) = principal_axes(covariance);
    if flat {
        // Cycle the axes, by 120° about the diagonal, until the shortest is z.
        let cycle = glam::DQuat::from_xyzw(0.5, 0.5, 0.5, 0.5);
        for _ in 0..(variance.min_position() + 1) % 3 {
            (rotation, variance) =
                (rotation * cycle, DVec3::new(variance.y, variance.z, variance.x));
        }
        variance.z = 0.0;
    }
    (rotation.as_quat(), variance.map(f64::sqrt).as_vec3())
}

fn covariance(splat: &Splat) -> DMat3 {
    let axes = DMat3::from_quat(splat.rotation.as_dquat().normalize())
        * DMat3::from_diagonal(splat.scale.as_dvec3());
    axes * axes.transpose()
}

/// The values of a splat that `cost` needs, computed once.
pub(super) struct Candidate {
    center: Vec3A,
    color: Vec3,
    weight: f32,
    /// The blurred covariance, over its trace, so that determinants stay within `f32`.
    shape: Mat3A,
    trace: f32,
    log_volume: f32,
}

impl Candidate {
    pub(super) fn new(splat: &Splat) -> Self {
        let variance = splat.scale * splat.scale;
        let variance = variance + (BLUR * variance.element_sum()).max(1e-30);
        let trace = variance.element_sum();
        let axes = Mat3A::from_quat(splat.rotation.normalize());
        let shape = axes * Mat3A::from_diagonal(variance / trace) * axes.transpose();
        Self {
            center: splat.center.into(),
            color: splat.color,
            weight: (splat.opacity * splat.area()).max(1e-30),
            shape,
            trace,
            log_volume: log_volume(shape, trace),
        }
    }

    /// Runnalls's bound on the divergence that a merge causes ("Kullback-Leibler approach to
    /// Gaussian mixture reduction", 2007), plus the weighted change in colour.
    pub(super) fn cost(&self, other: &Self) -> f32 {
        let total = self.weight + other.weight;
        let (own, others) = (self.weight / total, other.weight / total);
        let apart = other.center - self.center;
        let spread = own * others;
        let trace = own * self.trace + others * other.trace + spread * apart.length_squared();
        let pull = apart * (spread / trace);
        let shape = self.shape * (own * self.trace / trace)
            + other.shape * (others * other.trace / trace)
            + Mat3A::from_cols(pull * apart.x, pull * apart.y, pull * apart.z);
        let growth = log_volume(shape, trace) - own * self.log_volume - others * other.log_volume;
        total * (growth.max(0.0) + COLOR_COST * spread * self.color.distance_squared(other.color))
    }
}

/// The logarithm of the volume of the Gaussian whose covariance is `trace · shape`.
fn log_volume(shape: Mat3A, trace: f32) -> f32 {
    0.5 * shape.determinant().max(1e-12).ln() + 1.5 * trace.ln()
}
