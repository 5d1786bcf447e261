//! The start of a step: bringing the GPU up to date with poses, pins, resets and teleports.

mod changes;

use glam::{IVec4, Vec4};
use gpu_core::{Arg, Batch, Buffer, Contents, Gpu};

use super::progress::Progress;
use super::records::{self, Target};
use super::shaders::{Lazy, job_shader, particle_shader};
use super::{Shared, Step};
use crate::loads::LOAD_WORDS;
use crate::particle::PackedParticle;
use crate::{Result, word};
use changes::{Changes, PoseBuffer};

pub(super) struct Prepare {
    pose: Lazy,
    origins: Lazy,
    targets: Lazy,
    carry: Lazy,
    hold: Lazy,
    holds: Buffer<records::Hold>,
}

/// Whether each of these happened to any part in this step.
pub(super) struct Prepared {
    pub(super) reset: bool,
    pub(super) teleported: bool,
    pub(super) newly_bound: bool,
}

impl Prepare {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let pose = job_shader("cloth pose", include_str!("pose.wgsl"))
            .read::<f32>("pose")
            .param::<u32>("pose_buffer")
            .write::<Vec4>("goals")
            .write::<PackedParticle>("particles");
        let origins = particle_shader("cloth origins", include_str!("origins.wgsl"))
            .write::<records::Garment>("garments")
            .read::<PackedParticle>("particles")
            .write::<Vec4>("origins");
        let targets = job_shader("cloth targets", include_str!("targets.wgsl"))
            .read::<Vec4>("goals")
            .write::<Target>("targets")
            .param::<u32>("moving");
        let carry = job_shader("cloth carry", include_str!("carry.wgsl"))
            .param::<f32>("rescale")
            .read::<Target>("targets")
            .write::<PackedParticle>("particles")
            .write::<IVec4>("forces");
        let hold = particle_shader("cloth holds", include_str!("holds.wgsl"))
            .read::<records::Garment>("garments")
            .read::<records::Hold>("holds")
            .write::<Target>("targets")
            .write::<PackedParticle>("particles")
            .write::<IVec4>("forces");
        let [pose, origins, targets, carry, hold] =
            [pose, origins, targets, carry, hold].map(|shader| Lazy::kernel(gpu, shader));
        Ok(Self { pose, origins, targets, carry, hold, holds: Buffer::new(gpu, "cloth holds", 0)? })
    }

    pub(super) fn record(
        &mut self,
        batch: &mut Batch<'_>,
        step: &Step<'_>,
        substeps: u32,
        progress: &mut Progress,
        Shared { colliders, loads, .. }: &mut Shared,
    ) -> Result<Prepared> {
        let changes = Changes::collect(batch, step, substeps, progress)?;
        let (storage, jobs) = (&progress.storage, &progress.storage.jobs);
        storage.garments.upload(batch, 0, &changes.records)?;
        colliders.ensure_capacity(word(changes.sweeps.len()), Contents::Discard)?;
        colliders.upload(batch, 0, &changes.sweeps)?;
        self.holds.ensure_capacity(word(changes.holds.len()), Contents::Discard)?;
        self.holds.upload(batch, 0, &changes.holds)?;
        if step.options.measure_loads {
            loads.ensure_capacity(LOAD_WORDS * word(changes.sweeps.len()), Contents::Discard)?;
            loads.clear(batch, ..)?;
        }

        let particles: Arg<'_> = ("particles", &*storage.particles);
        let goals: Arg<'_> = ("goals", &*storage.goals);
        let targets: Arg<'_> = ("targets", &*storage.targets);
        for (&PoseBuffer { buffer, starts_garment }, index) in
            changes.pose_buffers.iter().zip(0_u32..)
        {
            let jobs = if starts_garment { jobs.particles } else { jobs.targets };
            let args = [particles, goals, ("pose", buffer), ("pose_buffer", &index)];
            storage.dispatch(batch, &self.pose, jobs, &args)?;
        }
        let args = [particles, ("garments", &storage.garments), ("origins", &*storage.origins)];
        self.origins.get()?.dispatch(batch, word(changes.records.len()), &args)?;
        let moving = u32::from(substeps > 0);
        storage.dispatch(
            batch,
            &self.targets,
            jobs.targets,
            &[goals, targets, ("moving", &moving)],
        )?;
        let args = [particles, targets, ("forces", &*storage.forces)];
        storage.dispatch(
            batch,
            &self.carry,
            jobs.particles,
            &[&args[..], &[("rescale", &progress.clock.rescale)]].concat(),
        )?;
        if !changes.holds.is_empty() {
            let args =
                [&args[..], &[("garments", &storage.garments), ("holds", &self.holds)]].concat();
            self.hold.get()?.dispatch(batch, word(changes.holds.len()), &args)?;
        }
        let any =
            |flag: fn(&records::Garment) -> u32| changes.records.iter().any(|one| flag(one) == 1);
        Ok(Prepared {
            reset: any(|record| record.reset),
            teleported: any(|record| record.teleported),
            newly_bound: any(|record| record.binds),
        })
    }
}
