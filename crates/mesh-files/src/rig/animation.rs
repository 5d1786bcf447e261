//! Keyframes and their interpolation, as in appendix C of the glTF 2 specification.

use std::ops::Range;

use glam::{Quat, Vec4};

/// Keyframes that move a [`Rig`](crate::Rig)'s nodes and morph weights.
#[derive(Clone, Debug)]
pub struct Animation {
    pub(crate) name: String,
    pub(crate) duration: f32,
    pub(crate) channels: Vec<Channel>,
}

impl Animation {
    /// The name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The time of the last key, in seconds. It is 0 for an animation that is a single pose.
    pub fn duration(&self) -> f32 {
        self.duration
    }
}

/// The keyframes of one property. There is at least one, and their times never decrease.
#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub(crate) target: Target,
    pub(crate) interpolation: Interpolation,
    pub(crate) times: Vec<f32>,
    /// For each key, [`Interpolation::values_per_key`] values of [`Target::width`] numbers.
    pub(crate) values: Vec<f32>,
}

/// A property of one of the rig's nodes, or some of its morph weights.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    MorphWeights(Range<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

impl Target {
    /// How many numbers a value has.
    pub(crate) fn width(&self) -> usize {
        match self {
            Self::Translation(_) | Self::Scale(_) => 3,
            Self::Rotation(_) => 4,
            Self::MorphWeights(weights) => weights.len(),
        }
    }
}

impl Interpolation {
    /// A spline's key is an in-tangent, a value and an out-tangent.
    pub(crate) fn values_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

impl Channel {
    /// Replaces `value` with the channel's value at `time`, which is clamped to the times of the
    /// keys.
    pub(super) fn sample(&self, time: f32, value: &mut Vec<f32>) {
        let next = self.times.partition_point(|&key| key <= time);
        let before = next.saturating_sub(1);
        let [_, from, out_tangent] = self.key(before);
        value.clear();
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value.extend(from);
        }
        let [in_tangent, to, _] = self.key(next);
        let span = self.times[next] - self.times[before];
        let t = (time - self.times[before]) / span;
        let components = 0..from.len();
        match (self.interpolation, &self.target) {
            (Interpolation::CubicSpline, _) => {
                // The cubic Hermite basis.
                let to_weight = t * t * (3.0 - 2.0 * t);
                let (out_weight, in_weight) = (t * (t - 1.0) * (t - 1.0), t * t * (t - 1.0));
                value.extend(components.map(|i| {
                    let tangents = out_weight * out_tangent[i] + in_weight * in_tangent[i];
                    (1.0 - to_weight) * from[i] + to_weight * to[i] + span * tangents
                }));
            }
            (_, Target::Rotation(_)) => {
                value.extend(rotation(from).slerp(rotation(to), t).to_array())
            }
            _ => value.extend(components.map(|i| (1.0 - t) * from[i] + t * to[i])),
        }
    }

    /// A key's in-tangent, value and out-tangent. The tangents are empty except in a spline.
    fn key(&self, key: usize) -> [&[f32]; 3] {
        let width = self.target.width();
        let value = |at: usize| &self.values[at * width..][..width];
        match self.interpolation {
            Interpolation::CubicSpline => [0, 1, 2].map(|part| value(3 * key + part)),
            _ => [&[], value(key), &[]],
        }
    }
}

/// `value` as a unit quaternion. Quantised keys and points on a spline need normalising.
pub(super) fn rotation(value: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(value).normalize_or(Vec4::W))
}
