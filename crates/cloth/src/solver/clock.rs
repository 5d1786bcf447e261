//! Simulated time: how many substeps a frame gets, and what the air does in each.

use glam::{DVec3, Vec3};

use super::records::Substep;
use crate::Environment;

/// The wave vectors of the gusts, in cycles per gust length. They are oblique to every axis, so
/// that wind from any direction moves both waves.
const GUST_WAVES: [Vec3; 2] = [Vec3::new(0.8, 0.15, 0.58), Vec3::new(-0.25, 0.33, 0.3)];

#[derive(Clone, Copy)]
pub(crate) struct Clock {
    /// Frame time that is not yet simulated, in substeps, from −0.5 to 0.5.
    remainder: f64,
    /// All the substeps so far, before splitting.
    pub(crate) substeps: u64,
    /// How far the wind has carried the gusts.
    gust_offset: DVec3,
    /// The substeps since the contact lists were last invalidated: by a change of parts, a reset, a
    /// teleport or a new `splits`. Searches are scheduled from this, so one follows at once.
    pub(super) since_invalidation: u64,
    /// How many shorter substeps this step splits each substep into. The stages see only the short
    /// ones.
    pub(super) splits: u32,
    /// The duration of a split substep over its duration in the last step.
    pub(super) rescale: f32,
}

impl Clock {
    pub(super) const START: Self = Self {
        remainder: 0.0,
        substeps: 0,
        gust_offset: DVec3::ZERO,
        since_invalidation: 0,
        splits: 1,
        rescale: 1.0,
    };

    pub(super) fn split(&mut self, splits: u32) {
        (self.rescale, self.splits) = (self.splits as f32 / splits as f32, splits);
    }

    /// The whole number of substeps nearest to `seconds` and the remainder of earlier frames.
    pub(super) fn start_frame(&mut self, seconds: f32, rate: f32) -> u32 {
        let due = self.remainder + f64::from(seconds) * f64::from(rate);
        #[expect(clippy::cast_possible_truncation, reason = "the options limit a step's substeps")]
        let substeps = (due + 0.5).floor() as u32;
        self.remainder = due - f64::from(substeps);
        self.substeps += u64::from(substeps);
        substeps
    }

    /// Advances the gusts by one substep, number `index` of `count` in this step, and returns its
    /// parameters.
    pub(super) fn tick(&mut self, air: &Environment, rate: f32, index: u32, count: u32) -> Substep {
        let rate = rate * self.splits as f32;
        self.gust_offset += (air.wind / rate / air.gust_length).as_dvec3();
        #[expect(clippy::cast_possible_truncation, reason = "a fraction of a cycle")]
        let phase = |wave: Vec3| -wave.as_dvec3().dot(self.gust_offset).fract() as f32;
        Substep {
            gravity: air.gravity / (rate * rate),
            remaining: (count - 1 - index) as f32 / count as f32,
            wind: air.wind / rate,
            fraction: 1.0 / count as f32,
            gust_waves: GUST_WAVES.map(|wave| (wave / air.gust_length).extend(phase(wave))),
            gust_strength: air.gust_strength,
            seconds: 1.0 / rate,
            impulse_to_force: rate * rate / count as f32,
            padding: 0,
        }
    }
}
