//! The state of one particle, as patterns start it and the solver keeps it.

use glam::{UVec4, Vec3};

use crate::NONE;

/// A [`Particle`] in a buffer; `solver/particle.wgsl` says why.
pub(crate) type PackedParticle = [UVec4; 2];

gpu_core::wgsl_struct! {
    pub(crate) struct Particle {
        /// Relative to its garment's origin, along the world's axes.
        pub(crate) position: Vec3,
        /// Its mass, over the fabric's density. Negative while it is pinned.
        pub(crate) area: f32,
        /// Its velocity times a substep. This is stored, and not recovered from two positions,
        /// since a substep of gravity can be less than the rounding error of a position.
        displacement: Vec3,
        /// For a pin, the index of its target. For a free particle, its first tether. Either can be
        /// `NONE`.
        pub(crate) link: u32,
    }
}

impl Particle {
    pub(crate) fn at_rest(position: Vec3, area: f32) -> Self {
        Self { position, area, displacement: Vec3::ZERO, link: NONE }
    }
}
