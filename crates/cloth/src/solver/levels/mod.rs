//! The second stage of a substep: the multilevel preconditioner. Forces are restricted from the
//! particles to the coarsest level, and accelerations are prolonged back and summed on the way. It
//! is additive, with no smoothing sweeps or residuals. `stiffness.rs` says why it is needed.

use glam::{IVec4, Vec4};
use gpu_core::{Arg, Batch, Gpu, Shader};

use super::records::Substep;
use super::shaders::{Lazy, job_shader};
use super::storage::Storage;
use crate::Result;
use crate::pattern::{WEIGHT_BITS, WEIGHT_SUM};

/// The threads that share the children of one node.
pub(super) const LANES: u32 = 8;

pub(super) struct Levels {
    restrict_particles: Lazy,
    restrict_nodes: Lazy,
    prolong: Lazy,
}

/// Adds `nodes.wgsl` to a shader that declares `nodes`.
pub(super) fn with_nodes(shader: Shader) -> Shader {
    shader
        .source("nodes.wgsl", include_str!("nodes.wgsl"))
        .constant("WEIGHT_BITS", WEIGHT_BITS)
        .constant("WEIGHT_SUM", WEIGHT_SUM)
        .param::<Substep>("substep")
}

impl Levels {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let shader = |label, wgsl| {
            with_nodes(job_shader(label, wgsl))
                .read::<IVec4>("forces")
                .write::<Vec4>("nodes")
                .param::<u32>("level")
        };
        let restrict = |label, above_particles: bool| {
            shader(label, include_str!("restrict.wgsl"))
                .constant("LANES", LANES)
                .constant("ABOVE_PARTICLES", above_particles)
        };
        Self {
            restrict_particles: Lazy::kernel(gpu, restrict("cloth restrict particles", true)),
            restrict_nodes: Lazy::kernel(gpu, restrict("cloth restrict nodes", false)),
            prolong: Lazy::kernel(gpu, shader("cloth prolong", include_str!("prolong.wgsl"))),
        }
    }

    /// Leaves the acceleration of each node of level 1 in `nodes`. `advance.wgsl` does the last
    /// prolongation, to the particles.
    pub(super) fn record(
        &self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        substep: &Substep,
    ) -> Result<()> {
        let mut dispatch = |kernel, jobs, level: u32| {
            let args: [Arg<'_>; 4] = [
                ("forces", &*storage.forces),
                ("nodes", &*storage.nodes),
                ("level", &level),
                ("substep", substep),
            ];
            storage.dispatch(batch, kernel, jobs, &args)
        };
        let levels = &storage.jobs.levels;
        for jobs in levels {
            let kernel =
                if jobs.level == 1 { &self.restrict_particles } else { &self.restrict_nodes };
            dispatch(kernel, jobs.restrict, jobs.level)?;
        }
        levels.iter().rev().try_for_each(|jobs| dispatch(&self.prolong, jobs.prolong, jobs.level))
    }
}
