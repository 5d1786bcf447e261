//! A splat in the form that is quickest to merge again and again.

use glam::{DMat3, DVec3, Mat3A, Vec3, Vec3A, Vec3Swizzles};

use crate::Splat;
use crate::scene::merge::shape_of;

/// Larger standard deviations would overflow `f32` once they are squared twice.
const LARGEST: f32 = 1e9;
/// SOG holds no more than 1.56.
const MOST_OPAQUE: f32 = 1.5;
/// The share of its own variance that a blob is widened by.
const BLUR: f32 = 0.03;
/// This many times its scatter takes a blob of an even surface halfway to the next.
const MOST_GROWTH: f32 = 3.0;
/// One Gaussian covers its ground less evenly than its parts did, so it gets a little more paint.
const OVERPAINT: f32 = 1.05;

/// The weight, mean and covariance of one or more splats.
#[derive(Clone, Copy)]
pub(super) struct Blob {
    pub(super) center: Vec3A,
    /// The covariance's xx, yy and zz.
    pub(super) variance: Vec3A,
    /// Its xy, yz and zx.
    pub(super) skew: Vec3A,
    /// The part of those two that comes from the distances between its splats.
    pub(super) scatter: [Vec3A; 2],
    pub(super) color: Vec3A,
    /// Its say in a mean: its blurred area times its opacity, with a bias to the opaque, the small
    /// and the bright, since in trained scenes the large and the dark tend to lie underneath.
    pub(super) weight: f32,
    /// The sum of its splats' opacities times their areas.
    pub(super) paint: f32,
    /// The sum of their opacities.
    pub(super) opacity: f32,
}

impl Blob {
    pub(super) fn new(splat: &Splat, typical_area: f32) -> Self {
        let splat = Splat { scale: splat.scale.abs().min(Vec3::splat(LARGEST)), ..*splat };
        let Mat3A { x_axis, y_axis, z_axis } = Mat3A::from_quat(splat.unit_rotation());
        let [x, y, z] = [x_axis * splat.scale.x, y_axis * splat.scale.y, z_axis * splat.scale.z];
        let opacity = splat.opacity.max(0.0);
        let mut blob = Self {
            center: splat.center.into(),
            variance: x * x + y * y + z * z,
            skew: x * x.yzx() + y * y.yzx() + z * z.yzx(),
            scatter: [Vec3A::ZERO; 2],
            // Renderers draw no colour below zero, so none may darken a mean.
            color: Vec3A::from(splat.color).max(Vec3A::ZERO),
            weight: 0.0,
            paint: opacity * splat.area(),
            opacity,
        };
        let size = area(blob.blurred(), blob.skew) / typical_area;
        let brightness = blob.color.element_sum() / 3.0 + 0.15;
        let weight = (opacity * opacity.sqrt() * size).powf(0.875) * brightness.sqrt();
        // Splats that paint nothing still need a mean.
        blob.weight = (weight * typical_area).max(1e-30);
        blob
    }

    /// The variance once it is widened a little. Needles then have the width that the screen's
    /// filter gives them, and two discs that nearly share a plane count as alike, as they look.
    pub(super) fn blurred(&self) -> Vec3A {
        self.variance + (BLUR * self.variance.element_sum()).max(1e-30)
    }

    /// Takes in `other`, and returns its share of the whole.
    pub(super) fn absorb(&mut self, other: &Self) -> f32 {
        let weight = self.weight + other.weight;
        let share = other.weight / weight;
        let apart = other.center - self.center;
        let pull = apart * (share * (1.0 - share));
        let added = [pull * apart, pull * apart.yzx()];
        *self = Self {
            center: self.center + apart * share,
            variance: self.variance.lerp(other.variance, share) + added[0],
            skew: self.skew.lerp(other.skew, share) + added[1],
            scatter: [0, 1].map(|i| self.scatter[i].lerp(other.scatter[i], share) + added[i]),
            color: self.color.lerp(other.color, share),
            weight,
            paint: self.paint + other.paint,
            opacity: self.opacity + other.opacity,
        };
        share
    }

    /// If `flat`, it is a disc whose `scale.z` is zero.
    pub(super) fn to_splat(self, flat: bool) -> Splat {
        let opacity = self.opacity.min(OVERPAINT * self.paint / area(self.variance, self.skew));
        // It makes up for opacity that it may not have, or surfaces get holes. It grows only in the
        // directions in which its splats lie apart, so a rope gets no fatter.
        let excess = (opacity / MOST_OPAQUE).max(1.0);
        let growth = excess.sqrt().sqrt().max(excess / 3.0).min(MOST_GROWTH) - 1.0;
        let DVec3 { x: xx, y: yy, z: zz } = (self.variance + growth * self.scatter[0]).as_dvec3();
        let DVec3 { x: xy, y: yz, z: zx } = (self.skew + growth * self.scatter[1]).as_dvec3();
        let covariance = DMat3::from_cols_array(&[xx, xy, zx, xy, yy, yz, zx, yz, zz]);
        let (rotation, scale) = shape_of(covariance, flat);
        let (center, color) = (self.center.into(), self.color.into());
        let splat = Splat { center, scale, rotation, color, opacity: opacity.min(MOST_OPAQUE) };
        // Only splats that lie nearly as far apart as `f32` reaches overflow.
        if splat.is_finite() { splat } else { Splat::round(Vec3::ZERO, 0.0, color) }
    }
}

/// What [`Splat::area`] gives, from a covariance.
pub(super) fn area(variance: Vec3A, skew: Vec3A) -> f32 {
    (variance.dot(variance.yzx()) - skew.length_squared()).max(0.0).sqrt()
}
