//! A group of merged splats, held as its moments. Merging those is cheap, and only the final
//! conversion to a splat needs an eigendecomposition.

use glam::{DMat3, DVec3, Mat3A, Vec3, Vec3A, Vec3Swizzles};

use crate::Splat;
use crate::scene::merge::shape_of;

/// Scales are clamped to this. Areas use their fourth power, which must fit `f32`.
const MAX_SCALE: f32 = 1e9;
/// The greatest opacity of a merged splat. SOG holds up to 1.56.
const MOST_OPAQUE: f32 = 1.5;
/// The fraction of the covariance's trace that `blurred` adds to each axis.
const BLUR: f32 = 0.03;
/// The most that `to_splat` multiplies `scatter` by. On an evenly covered surface, a cluster then
/// reaches halfway to the next.
const MOST_GROWTH: f32 = 3.0;
/// One Gaussian covers a surface less evenly than its parts did, so its coverage is raised by this
/// factor.
const COVERAGE_GAIN: f32 = 1.05;

/// The weight, mean and covariance of one or more splats.
#[derive(Clone, Copy)]
pub(super) struct Cluster {
    pub(super) center: Vec3A,
    /// The covariance's xx, yy and zz.
    pub(super) variance: Vec3A,
    /// The covariance's xy, yz and zx.
    pub(super) off_diagonal: Vec3A,
    /// The part of `variance` and `off_diagonal` that comes from the distances between the splats' centres.
    pub(super) scatter: [Vec3A; 2],
    pub(super) color: Vec3A,
    /// Its weight in averages: about its blurred area times its opacity. That is biased towards
    /// opaque, small and bright splats, since in trained scenes large, dark ones tend to lie
    /// beneath.
    pub(super) weight: f32,
    /// The sum of its splats' opacities times their areas.
    pub(super) coverage: f32,
    /// The sum of their opacities.
    pub(super) opacity: f32,
}

impl Cluster {
    pub(super) fn new(splat: &Splat, typical_area: f32) -> Self {
        let splat = Splat { scale: splat.scale.abs().min(Vec3::splat(MAX_SCALE)), ..*splat };
        let Mat3A { x_axis, y_axis, z_axis } = Mat3A::from_quat(splat.unit_rotation());
        let [x, y, z] = [x_axis * splat.scale.x, y_axis * splat.scale.y, z_axis * splat.scale.z];
        let opacity = splat.opacity.max(0.0);
        let mut cluster = Self {
            center: splat.center.into(),
            variance: x * x + y * y + z * z,
            off_diagonal: x * x.yzx() + y * y.yzx() + z * z.yzx(),
            scatter: [Vec3A::ZERO; 2],
            // Renderers draw no colour below zero, so none may darken a mean.
            color: Vec3A::from(splat.color).max(Vec3A::ZERO),
            weight: 0.0,
            coverage: opacity * splat.area(),
            opacity,
        };
        let size = area(cluster.blurred(), cluster.off_diagonal) / typical_area;
        let brightness = cluster.color.element_sum() / 3.0 + 0.15;
        let weight = (opacity * opacity.sqrt() * size).powf(0.875) * brightness.sqrt();
        // Keep the weight positive, so that a mean of invisible splats is defined.
        cluster.weight = (weight * typical_area).max(1e-30);
        cluster
    }

    /// The variance, widened a little as the screen-space filter would. Needles then have some
    /// width, and two discs that nearly share a plane compare as alike.
    pub(super) fn blurred(&self) -> Vec3A {
        self.variance + (BLUR * self.variance.element_sum()).max(1e-30)
    }

    /// Merges `other` into this cluster, and returns its fraction of the total weight.
    pub(super) fn absorb(&mut self, other: &Self) -> f32 {
        let weight = self.weight + other.weight;
        let share = other.weight / weight;
        let apart = other.center - self.center;
        let pull = apart * (share * (1.0 - share));
        let added = [pull * apart, pull * apart.yzx()];
        *self = Self {
            center: self.center + apart * share,
            variance: self.variance.lerp(other.variance, share) + added[0],
            off_diagonal: self.off_diagonal.lerp(other.off_diagonal, share) + added[1],
            scatter: [0, 1].map(|i| self.scatter[i].lerp(other.scatter[i], share) + added[i]),
            color: self.color.lerp(other.color, share),
            weight,
            coverage: self.coverage + other.coverage,
            opacity: self.opacity + other.opacity,
        };
        share
    }

    /// The one splat that stands for the cluster. If `flat`, it is a disc whose `scale.z` is zero.
    pub(super) fn to_splat(self, flat: bool) -> Splat {
        let opacity = self
            .opacity
            .min(COVERAGE_GAIN * self.coverage / area(self.variance, self.off_diagonal));
        // Opacity over the cap is traded for size, or surfaces would get holes. Only the scatter
        // grows, so a thin structure such as a rope gets longer and no fatter.
        let excess = (opacity / MOST_OPAQUE).max(1.0);
        let growth = excess.sqrt().sqrt().max(excess / 3.0).min(MOST_GROWTH) - 1.0;
        let DVec3 { x: xx, y: yy, z: zz } = (self.variance + growth * self.scatter[0]).as_dvec3();
        let DVec3 { x: xy, y: yz, z: zx } =
            (self.off_diagonal + growth * self.scatter[1]).as_dvec3();
        let covariance = DMat3::from_cols_array(&[xx, xy, zx, xy, yy, yz, zx, yz, zz]);
        let (rotation, scale) = shape_of(covariance, flat);
        let (center, color) = (self.center.into(), self.color.into());
        let splat = Splat { center, scale, rotation, color, opacity: opacity.min(MOST_OPAQUE) };
        // Only splats that lie nearly as far apart as `f32` reaches overflow.
        if splat.is_finite() { splat } else { Splat::round(Vec3::ZERO, 0.0, color) }
    }
}

/// What [`Splat::area`] gives, from a covariance.
pub(super) fn area(variance: Vec3A, off_diagonal: Vec3A) -> f32 {
    (variance.dot(variance.yzx()) - off_diagonal.length_squared()).max(0.0).sqrt()
}
