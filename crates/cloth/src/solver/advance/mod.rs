//! The third stage of a substep, in which each particle is independent: acceleration, position
//! constraints, colliders and integration. They share a dispatch.

use glam::{IVec4, Vec4};
use gpu_core::{Batch, Gpu, Shader};

use super::Shared;
use super::contact::with_colliders;
use super::levels::with_nodes;
use super::records::{Substep, Target};
use super::shaders::{Lazy, job_shader};
use super::storage::Storage;
use crate::Result;
use crate::particle::PackedParticle;
use crate::pattern::{ANCHOR_BITS, NO_TETHER};

/// The fraction of a correction that is kept as a reaction; see `advance.wgsl`. Keeping all of it
/// would make resting cloth jitter.
const KEPT_REACTION: f32 = 0.9;

pub(super) struct Advance(Lazy);

/// Adds `integrate`, and the constraints, to a shader that declares `substep`.
pub(super) fn with_integration(shader: Shader) -> Shader {
    shader
        .source("constraints.wgsl", include_str!("constraints.wgsl"))
        .source("integrate.wgsl", include_str!("integrate.wgsl"))
        .constant("ANCHOR_BITS", ANCHOR_BITS)
        .constant("NO_TETHER", NO_TETHER)
        .constant("KEPT_REACTION", KEPT_REACTION)
        .write::<PackedParticle>("particles")
        .read::<Target>("targets")
}

impl Advance {
    pub(super) fn new(gpu: &Gpu, measures_loads: bool) -> Self {
        let shader = with_nodes(job_shader("cloth advance", include_str!("advance.wgsl")))
            .write::<IVec4>("forces")
            .read::<Vec4>("nodes");
        Self(Lazy::kernel(gpu, with_colliders(with_integration(shader), measures_loads)))
    }

    pub(super) fn record(
        &self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        shared: &Shared,
        substep: &Substep,
    ) -> Result<()> {
        storage.dispatch(
            batch,
            &self.0,
            storage.jobs.particles,
            &[
                ("particles", &*storage.particles),
                ("forces", &*storage.forces),
                ("nodes", &*storage.nodes),
                ("targets", &*storage.targets),
                ("colliders", &shared.colliders),
                ("loads", &shared.loads),
                ("substep", substep),
            ],
        )
    }
}
