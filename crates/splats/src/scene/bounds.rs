//! Bounding boxes: one around a scene's subject, for framing, and one around all of it, for
//! culling.

use glam::{Affine3A, Mat3A, Vec3};

use super::Splat;
use super::statistics::{quantile, sample};

/// Splats up to this many times the lower quartile of size have full weight. Larger ones, such as a
/// sky's, have less.
const ORDINARY_SIZES: f32 = 8.0;
/// Splats this many times farther from the middle than the median are background...
const FAR: f32 = 8.0;
/// ...unless they are more than this share of the scene, and so a second subject.
const MOST_BACKGROUND: f32 = 0.2;
/// Each face starts with this fraction of the scene's weight outside it.
const TRIMMED: f32 = 0.02;
/// A face then moves out to the last splat within this fraction of the box's length. That takes in
/// a tip or a thin limb, but not a distant outlier.
const FACE_EXTENSION: f32 = 0.2;
/// A splat with less than this share of the median weight is haze, and moves no face.
const FAINT: f32 = 0.1;
/// How far an opaque splat is visible, in standard deviations.
const REACH: f32 = 3.5;
const FARTHEST: Vec3 = Vec3::splat(1e30);

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    pub(super) fn of_subject(splats: &[Splat]) -> Option<Self> {
        let subject = without_background(weighed(splats));
        if subject.is_empty() {
            return None;
        }
        let reach = |splat: &Splat, outward: Vec3| splat.center.dot(outward) + splat.size();
        let face = |outward: Vec3| {
            quantile(
                subject.iter().map(|&(splat, weight)| (reach(splat, outward), weight)),
                1.0 - TRIMMED,
            )
        };
        let faint = FAINT * quantile(subject.iter().map(|&(_, weight)| (weight, weight)), 0.5);
        let solid = subject.iter().filter(|&&(_, weight)| weight >= faint);
        let ends = |axis: Vec3| {
            let faces = [(-axis, face(-axis)), (axis, face(axis))];
            let extension = FACE_EXTENSION * (faces[0].1 + faces[1].1);
            faces.map(|(outward, face)| {
                let reaches = solid.clone().map(|(splat, _)| reach(splat, outward));
                reaches.filter(|&reach| reach <= face + extension).fold(face, f32::max)
            })
        };
        let ends = Vec3::AXES.map(ends);
        Some(Self { min: -Vec3::from(ends.map(|end| end[0])), max: ends.map(|end| end[1]).into() })
    }

    /// A box outside which the splats draw nothing. If there are none, `min` is above `max`.
    pub(crate) fn covering(splats: &[Splat]) -> Self {
        let around = |splat: &Splat| {
            let axes = Mat3A::from_quat(splat.unit_rotation()) * Mat3A::from_diagonal(splat.scale);
            let variance = [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis * axis);
            let reach = REACH * Vec3::from(variance[0] + variance[1] + variance[2]).sqrt();
            Self { min: splat.center - reach, max: splat.center + reach }
        };
        let boxes = splats.iter().filter(|splat| splat.is_finite()).map(around);
        let all = boxes.fold(Self { min: FARTHEST, max: -FARTHEST }, |all, one| all.union(&one));
        all.clamped()
    }

    /// The same box, cut off where arithmetic on it might overflow.
    pub(crate) fn clamped(self) -> Self {
        let [min, max] = [self.min, self.max].map(|end| end.clamp(-FARTHEST, FARTHEST));
        Self { min, max }
    }

    /// From the middle to the highest corner.
    pub(crate) fn half_size(&self) -> Vec3 {
        (self.max - self.min) / 2.0
    }

    /// The middle of the box.
    pub fn center(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// The distance from the middle to a corner.
    pub fn radius(&self) -> f32 {
        self.min.distance(self.max) / 2.0
    }

    /// The smallest box around both.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The smallest box around this one after `transform`.
    #[must_use]
    pub fn transformed(&self, transform: Affine3A) -> Self {
        let center = transform.transform_point3(self.center());
        let half = Mat3A::abs(&transform.matrix3) * self.half_size();
        Self { min: center - half, max: center + half }
    }
}

/// A sample of the splats, each weighted by how likely it is to belong to the subject.
fn weighed(splats: &[Splat]) -> Vec<(&Splat, f32)> {
    let sample: Vec<_> = sample(splats).filter(|splat| splat.is_finite()).collect();
    // Keep weights positive, so that a wholly transparent scene still gets bounds.
    let opacity = |splat: &Splat| splat.opacity.clamp(1e-6, 1.0);
    let small = quantile(sample.iter().map(|splat| (splat.size(), opacity(splat))), 0.25);
    let weight = |splat: &Splat| {
        let excess = splat.size() / (ORDINARY_SIZES * small).max(f32::MIN_POSITIVE);
        opacity(splat) / excess.clamp(1.0, 1e6)
    };
    sample.into_iter().map(|splat| (splat, weight(splat))).collect()
}

fn without_background(mut splats: Vec<(&Splat, f32)>) -> Vec<(&Splat, f32)> {
    let median = |value: &dyn Fn(&Splat) -> f32| {
        quantile(splats.iter().map(|&(splat, weight)| (value(splat), weight)), 0.5)
    };
    let middle = Vec3::from([0, 1, 2].map(|axis| median(&|splat| splat.center[axis])));
    let limit = FAR * median(&|splat| splat.center.distance(middle) + splat.size());
    let is_near = |(splat, _): &(&Splat, f32)| splat.center.distance(middle) <= limit;
    let far: f32 = splats.iter().filter(|entry| !is_near(entry)).map(|entry| entry.1).sum();
    if far < MOST_BACKGROUND * splats.iter().map(|entry| entry.1).sum::<f32>() {
        splats.retain(is_near);
    }
    splats
}
