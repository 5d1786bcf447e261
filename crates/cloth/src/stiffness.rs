//! The gain of each level of the preconditioner, and the stiffness that stays stable with those
//! gains.
//!
//! Integration is explicit, so no mode may have a period under about four substeps. The short-wave
//! modes of a real fabric would. So a particle's acceleration is a weighted sum of force over mass
//! at the particle and at each coarser level, and the fine levels get small weights, or *gains*.
//! That is the BPX multilevel preconditioner (Bramble, Pasciak and Xu 1990), used as the inverse
//! mass matrix. The gains add up to one, so momentum is conserved, and equilibrium shapes do not
//! change.

use glam::Vec2;

use crate::Fabric;
use crate::pattern::{Level, MAX_LEVELS, PatternData};

/// Stiffness-proportional (Rayleigh) damping, in substeps: forces are evaluated at the positions
/// this far ahead. A mode of ω radians a substep is then stable while ω² < 4 / (1 + 2 · `LEAD`).
pub(crate) const LEAD: f32 = 0.25;
/// The most that gain times ω² may be on the coarsest level, and on each finer one. These are below
/// the stability limit because neighbouring levels share some modes, whose ω² then add.
const COARSEST_LIMIT: f32 = 2.1;
const FINER_LIMIT: f32 = 1.1;
/// If the fabric is too stiff, bending gets up to this share of the limits, and stretching the
/// rest.
const BENDING_SHARE: f32 = 0.7;
/// The most extra Rayleigh damping of bending, in seconds. It stands for the fabric's internal
/// friction, which stills ripples and hardly slows large folds.
const BENDING_DAMPING: f32 = 0.06;
/// Damping uses up the limits as stiffness does. It is capped so that damped bending has at most
/// this share of the particles' ω² in stretching.
const DAMPING_SHARE: f32 = 0.5;
/// The steps of the search for the largest stable stiffness.
const BISECTIONS: u32 = 16;

/// A fabric's stiffnesses, capped at what is stable for one pattern. They are in the solver's
/// units, where masses are areas and the time step is one; see [`inertia`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stiffness {
    pub(crate) stretch: f32,
    pub(crate) shear: f32,
    pub(crate) bending: f32,
    /// The extra damping of bending, in substeps, on top of [`LEAD`].
    pub(crate) bending_lead: f32,
    /// The gain of each level. Finer levels take as much as they can, so a coarse one may have
    /// zero.
    pub(crate) gains: [f32; MAX_LEVELS],
    /// The largest ω² of each level at these stiffnesses, before its gain.
    pub(crate) eigenvalues: [f32; MAX_LEVELS],
}

/// What a physical stiffness is divided by, at `rate` substeps a second.
fn inertia(fabric: &Fabric, rate: f32) -> f32 {
    fabric.density * rate * rate
}

impl Stiffness {
    pub(crate) fn new(pattern: &PatternData, fabric: &Fabric, rate: f32) -> Self {
        let (levels, inertia) = (&pattern.levels[..], inertia(fabric, rate));
        let stiffness = |compliance: f32| 1.0 / (compliance * inertia).max(1e-20);
        let stretch = stiffness(fabric.stretch_compliance);
        let shear = pattern.grid.map_or(0.0, |_| stiffness(fabric.shear_compliance));

        let max_bending = BENDING_SHARE * max_gains(levels, Vec2::Y).sum::<f32>();
        let bending = (fabric.bending_stiffness / inertia).min(max_bending).min(1e20);
        // Shear of up to half the stretch stiffness does not raise the largest eigenvalue.
        let mut in_plane = stretch.max(2.0 * shear);
        in_plane = in_plane.min(max_gains(levels, Vec2::X).sum());
        let finest = levels[0].max_eigenvalues * Vec2::new(in_plane, bending);
        let per_lead = 2.0 / (1.0 + 2.0 * LEAD);
        let room = (DAMPING_SHARE * finest.x / finest.y.max(1e-20) - 1.0).max(0.0);
        let bending_lead = (room / per_lead).min(BENDING_DAMPING * rate);
        let damped = bending * (1.0 + per_lead * bending_lead);
        let is_stable =
            |in_plane| max_gains(levels, Vec2::new(in_plane, damped)).sum::<f32>() >= 1.0;
        if !is_stable(in_plane) {
            let mut low = 0.0_f32;
            for _ in 0..BISECTIONS {
                let middle = low.midpoint(in_plane);
                *if is_stable(middle) { &mut low } else { &mut in_plane } = middle;
            }
            in_plane = low;
        }

        let both = Vec2::new(in_plane, damped);
        let (mut gains, mut eigenvalues, mut gain_left) =
            ([0.0; MAX_LEVELS], [0.0; MAX_LEVELS], 1.0_f32);
        for (at, (level, max_gain)) in levels.iter().zip(max_gains(levels, both)).enumerate() {
            gains[at] = if at + 1 == levels.len() { gain_left } else { max_gain.min(gain_left) };
            eigenvalues[at] = level.max_eigenvalues.dot(both).max(1e-20);
            gain_left -= gains[at];
        }
        Self {
            stretch: stretch.min(in_plane),
            shear: shear.min(in_plane / 2.0),
            bending,
            bending_lead,
            gains,
            eigenvalues,
        }
    }

    /// The fabric `asked`, with these stiffnesses in place of its own.
    pub(crate) fn as_fabric(&self, asked: Fabric, rate: f32) -> Fabric {
        let inertia = inertia(&asked, rate);
        // The tolerance keeps rounding from reporting a fabric as capped when it is not.
        let compliance = |asked: f32, stiffness: f32| match 1.0 / (stiffness * inertia) {
            got if stiffness > 0.0 && got > 1.001 * asked => got,
            _ => asked,
        };
        let bending = self.bending * inertia;
        let falls_short = bending < 0.999 * asked.bending_stiffness;
        asked
            .stretch_compliance(compliance(asked.stretch_compliance, self.stretch))
            .shear_compliance(compliance(asked.shear_compliance, self.shear))
            .bending_stiffness(if falls_short { bending } else { asked.bending_stiffness })
    }
}

/// The largest stable gain of each level, at a `stiffness` in stretching (x) and bending (y).
fn max_gains(levels: &[Level], stiffness: Vec2) -> impl Iterator<Item = f32> {
    levels.iter().enumerate().map(move |(at, level)| {
        let limit = if at + 1 == levels.len() { COARSEST_LIMIT } else { FINER_LIMIT };
        limit / level.max_eigenvalues.dot(stiffness).max(1e-20)
    })
}
