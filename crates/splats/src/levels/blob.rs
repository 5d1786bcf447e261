//! A splat in the form that is quickest to merge again and again.

use glam::{DMat3, DVec3, Mat3A, Vec3A, Vec3Swizzles};

use crate::Splat;
use crate::scene::merge::shape_of;

/// Larger standard deviations would overflow `f32` once they are squared twice.
const LARGEST: f32 = 1e9;
/// SOG holds no more than 1.56.
const MOST_OPAQUE: f32 = 1.5;

/// The weight, mean and covariance of one or more splats.
#[derive(Clone, Copy)]
pub(super) struct Blob {
    pub(super) center: Vec3A,
    /// The covariance's xx, yy and zz.
    pub(super) variance: Vec3A,
    /// Its xy, yz and zx.
    pub(super) skew: Vec3A,
    pub(super) color: Vec3A,
    /// How much of a picture it paints: the sum of its splats' opacities times their areas.
    pub(super) weight: f32,
    /// The sum of their opacities.
    opacity: f32,
}

impl Blob {
    pub(super) fn new(splat: &Splat) -> Self {
        let splat = Splat { scale: splat.scale.abs().min(glam::Vec3::splat(LARGEST)), ..*splat };
        let Mat3A { x_axis, y_axis, z_axis } = Mat3A::from_quat(splat.unit_rotation());
        let [x, y, z] = [x_axis * splat.scale.x, y_axis * splat.scale.y, z_axis * splat.scale.z];
        Self {
            center: splat.center.into(),
            variance: x * x + y * y + z * z,
            skew: x * x.yzx() + y * y.yzx() + z * z.yzx(),
            color: splat.color.into(),
            // Splats that paint nothing still need a mean.
            weight: (splat.opacity * splat.area()).max(1e-30),
            opacity: splat.opacity.max(0.0),
        }
    }

    /// Takes in `other`, and returns its share of the whole.
    pub(super) fn absorb(&mut self, other: &Self) -> f32 {
        let weight = self.weight + other.weight;
        let share = other.weight / weight;
        let apart = other.center - self.center;
        let pull = apart * (share * (1.0 - share));
        *self = Self {
            center: self.center + apart * share,
            variance: self.variance.lerp(other.variance, share) + pull * apart,
            skew: self.skew.lerp(other.skew, share) + pull * apart.yzx(),
            color: self.color.lerp(other.color, share),
            weight,
            opacity: self.opacity + other.opacity,
        };
        share
    }

    /// If `flat`, it is a disc whose `scale.z` is zero.
    pub(super) fn to_splat(self, flat: bool) -> Splat {
        let (DVec3 { x: xx, y: yy, z: zz }, DVec3 { x: xy, y: yz, z: zx }) =
            (self.variance.as_dvec3(), self.skew.as_dvec3());
        let covariance = DMat3::from_cols_array(&[xx, xy, zx, xy, yy, yz, zx, yz, zz]);
        let (rotation, scale) = shape_of(covariance, flat);
        let (center, color) = (self.center.into(), self.color.into());
        let mut splat = Splat { center, scale, rotation, color, opacity: 0.0 };
        let opacity = self.opacity.min(self.weight / splat.area());
        splat.opacity = opacity.min(MOST_OPAQUE);
        // It makes up in size for some of the opacity that it may not have, or surfaces get holes.
        splat.scale *= (opacity / MOST_OPAQUE).max(1.0).sqrt().sqrt();
        // Only splats that lie nearly as far apart as `f32` reaches overflow.
        if splat.is_finite() { splat } else { Splat::round(glam::Vec3::ZERO, 0.0, color) }
    }
}
