//! A box to frame a scene by.

use glam::{Affine3A, Mat3A, Vec3};

use super::Splat;

/// Enough to place a 2nd percentile within about a tenth of a percent.
const SAMPLES: usize = 1 << 14;
/// One splat in this many is left outside each face.
const OUTSIDE_ONE_IN: usize = 50;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    pub(super) fn of_bulk(splats: &[Splat]) -> Option<Self> {
        // An odd step does not fall in with grids and blocks of a power of two.
        let step = (splats.len() / SAMPLES) | 1;
        let sample: Vec<_> = splats.iter().step_by(step).filter(|s| s.is_finite()).collect();
        if sample.is_empty() {
            return None;
        }
        let outermost = |outward: Vec3| {
            let reach = |s: &&Splat| s.center.dot(outward) + s.scale.abs().max_element();
            let mut reaches: Vec<f32> = sample.iter().map(reach).collect();
            *reaches.select_nth_unstable_by(sample.len() / OUTSIDE_ONE_IN, |a, b| b.total_cmp(a)).1
        };
        Some(Self {
            min: Vec3::AXES.map(|axis| -outermost(-axis)).into(),
            max: Vec3::AXES.map(outermost).into(),
        })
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
        let half = Mat3A::abs(&transform.matrix3) * ((self.max - self.min) / 2.0);
        Self { min: center - half, max: center + half }
    }
}
