//! Recording a step: its stages, in the order that they run.
//!
//! A substep is one explicit step of symplectic Euler. Elasticity is forces, not XPBD constraints,
//! and only pins, tethers and contacts are position projections. A particle's velocity is kept as
//! its displacement in one substep, which the stages update in turn:
//!
//! 1. [`forces`] evaluates stretch, shear, bending and air.
//! 2. [`levels`] turns forces into accelerations, with a multilevel preconditioner.
//! 3. [`advance`] adds the acceleration, and projects onto constraints and out of colliders.
//! 4. [`contact`] runs collision detection, Jacobi iterations on the contacts, and a fail-safe.
//!
//! The last kernel to touch a particle adds the displacement to its position. [`prepare`] runs
//! before the first substep, and [`output`] after the last. A *part* is a garment or a body.

mod advance;
mod clock;
mod contact;
mod forces;
mod jobs;
mod layout;
mod levels;
mod output;
mod pick;
mod prepare;
mod progress;
mod records;
mod shaders;
mod storage;

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use gpu_core::{Batch, Buffer, Gpu, Readback};

use crate::collider::Sweep;
use crate::step::BoundPose;
use crate::{Attribute, BodyId, ClothOptions, Environment, Garment, Loads, Result, StepOptions};
use crate::{Error, word};
use advance::Advance;
use clock::Clock;
use contact::{Contacts, Roles, SEARCH_INTERVAL};
use forces::Forces;
use levels::Levels;
use output::Output;
use pick::Picker;
use prepare::Prepare;
use progress::{Journal, Progress};

pub(crate) use contact::max_contacts_on;
pub use pick::Pick;

/// The inputs of one step, already validated.
pub(crate) struct Step<'a> {
    /// The parts that are cloth.
    pub(crate) garments: &'a [Garment],
    /// The garments, then the bodies.
    pub(crate) parts: &'a [&'a Garment],
    /// One for each part.
    pub(crate) poses: &'a [Option<BoundPose>],
    pub(crate) options: &'a ClothOptions,
    pub(crate) outputs: &'a StepOptions<'a>,
    pub(crate) environment: &'a Environment,
    pub(crate) seconds: f32,
}

impl Step<'_> {
    /// A body's index in `parts`.
    fn body_index(&self, body: BodyId) -> Option<usize> {
        let bodies = &self.parts[self.garments.len()..];
        let found = bodies.binary_search_by_key(&body.0, |part| part.id).ok()?;
        Some(self.garments.len() + found)
    }
}

/// The buffers that several stages use, and that do not depend on where garments lie.
pub(crate) struct Shared {
    colliders: Buffer<Sweep>,
    loads: Buffer<u32>,
    pub(crate) overflows: Buffer<u32>,
}

pub(crate) struct Solver {
    prepare: Prepare,
    forces: Forces,
    levels: Levels,
    advance: Advance,
    contacts: Contacts,
    output: Output,
    picker: Picker,
    pub(crate) shared: Shared,
    pub(crate) progress: Progress,
    journal: Journal,
}

impl Solver {
    pub(crate) fn new(gpu: &Gpu, options: &ClothOptions) -> Result<Self> {
        Ok(Self {
            prepare: Prepare::new(gpu)?,
            forces: Forces::new(gpu),
            levels: Levels::new(gpu),
            advance: Advance::new(gpu, options.measure_loads),
            contacts: Contacts::new(gpu, options)?,
            output: Output::new(gpu),
            picker: Picker::new(gpu)?,
            shared: Shared {
                colliders: Buffer::new(gpu, "cloth colliders", 0)?,
                loads: Buffer::new(gpu, "cloth loads", 0)?,
                overflows: Buffer::new(gpu, "cloth overflows", 1)?,
            },
            progress: Progress::new(gpu, Clock::START)?,
            journal: Journal::default(),
        })
    }

    /// Records a step, and returns its number of substeps. If it fails, no time has passed.
    pub(crate) fn step(&mut self, batch: &mut Batch<'_>, step: &Step<'_>) -> Result<u32> {
        self.journal.roll_back_dropped(&mut self.progress);
        let mut progress = match self.progress.is_damaged {
            true => Progress::new(batch.gpu(), self.progress.clock)?,
            false => self.progress.clone(),
        };
        let substeps = progress.clock.start_frame(step.seconds, step.options.rate());
        let initializes = batch.stage("cloth", |batch| {
            let rebuilt = self.update_storage(batch, step, &mut progress)?;
            let places = step.garments.iter().zip(&progress.storage.places);
            let with_surfaces = places.filter(|(_, place)| place.roles.surfaces);
            let splits =
                with_surfaces.map(|(garment, _)| step.options.splits(garment.pattern.0.spacing));
            progress.clock.split(splits.max().unwrap_or(1));
            let count = substeps * progress.clock.splits;
            let reset =
                batch.stage("prepare", |batch| self.prepare(batch, step, count, &mut progress))?;
            batch.stage("substeps", |batch| self.substeps(batch, step, count, &mut progress))?;
            Ok(rebuilt || reset)
        })?;
        self.write_vertices(batch, step.outputs, &progress)?;
        let before = std::mem::replace(&mut self.progress, progress);
        self.journal.push(batch.submission(), before, initializes);
        Ok(substeps)
    }

    /// Rebuilds the storage if parts have been added or removed or have changed roles, and returns
    /// whether it did.
    fn update_storage(
        &self,
        batch: &mut Batch<'_>,
        step: &Step<'_>,
        Progress { storage, vertices, snapshots, .. }: &mut Progress,
    ) -> Result<bool> {
        let has_bodies = step.parts.len() > step.garments.len();
        let roles = step
            .parts
            .iter()
            .map(|part| Roles::of(part, step.options.chosen_contact(), has_bodies));
        let roles: Vec<_> = roles.collect();
        if storage.matches(step.parts, &roles) {
            return Ok(false);
        }
        *storage = Arc::new(storage.with(batch, step.parts, &roles)?);
        if !vertices.matches(step.garments) {
            *vertices = Arc::new(self.output.vertices(batch, vertices, step.garments)?);
        }
        *snapshots =
            step.parts.iter().filter_map(|part| snapshots.remove_entry(&part.id)).collect();
        Ok(true)
    }

    /// Records the work before the first substep. Returns whether any garment starts from rest or
    /// is newly bound.
    fn prepare(
        &mut self,
        batch: &mut Batch<'_>,
        step: &Step<'_>,
        substeps: u32,
        progress: &mut Progress,
    ) -> Result<bool> {
        let resized = self.contacts.resize(&progress.storage, step.options)?;
        let prepared = self.prepare.record(batch, step, substeps, progress, &mut self.shared)?;
        if resized || progress.clock.rescale != 1.0 || prepared.reset || prepared.teleported {
            progress.clock.since_invalidation = 0;
        }
        if step.garments.iter().any(|garment| garment.body.is_some()) {
            self.contacts.follow_bodies(
                batch,
                &progress.storage,
                &self.shared,
                prepared.newly_bound,
            )?;
        }
        Ok(prepared.reset || prepared.newly_bound)
    }

    fn substeps(
        &mut self,
        batch: &mut Batch<'_>,
        step: &Step<'_>,
        count: u32,
        Progress { storage, clock, .. }: &mut Progress,
    ) -> Result<()> {
        for index in 0..count {
            let substep = clock.tick(step.environment, step.options.rate(), index, count);
            self.forces.record(batch, storage, &substep)?;
            self.levels.record(batch, storage, &substep)?;
            self.advance.record(batch, storage, &self.shared, &substep)?;
            if clock.since_invalidation.is_multiple_of(SEARCH_INTERVAL.into()) {
                let searches = clock.since_invalidation / u64::from(SEARCH_INTERVAL);
                self.contacts.search(batch, storage, step, &self.shared, searches)?;
            }
            clock.since_invalidation += 1;
            self.contacts.record(batch, storage, &self.shared, &substep)?;
        }
        Ok(())
    }

    fn write_vertices(
        &self,
        batch: &mut Batch<'_>,
        outputs: &StepOptions<'_>,
        Progress { storage, vertices, .. }: &Progress,
    ) -> Result<()> {
        let count = vertices.positions.capacity() / 3;
        let positions = outputs.positions.unwrap_or(Attribute::new(&vertices.positions, 0, 12));
        batch.stage("cloth positions", |batch| {
            output::write(batch, &self.output.positions, storage, positions, count)
        })?;
        if outputs.skip_normals {
            return Ok(());
        }
        let normals = outputs.normals.unwrap_or(Attribute::new(&vertices.normals, 0, 12));
        batch.stage("normals", |batch| {
            output::write(batch, &self.output.normals, storage, normals, count)
        })
    }

    pub(crate) fn write_positions(
        &mut self,
        batch: &mut Batch<'_>,
        garment: &Garment,
        output: Attribute<'_>,
        transform: Affine3A,
    ) -> Result<()> {
        self.journal.roll_back_dropped(&mut self.progress);
        let storage = &self.progress.storage;
        let Some(index) = storage.places.iter().position(|place| place.id == garment.id) else {
            let problem = "it has had no step; step by zero seconds if the cloth is paused";
            return Err(Error::invalid(format_args!("{:?}", garment.id), problem));
        };
        let part = (word(index), garment.pattern.vertex_count());
        self.output.write_garment(batch, storage, part, output, transform)
    }

    pub(crate) fn pick(
        &mut self,
        batch: &mut Batch<'_>,
        origin: Vec3,
        direction: Vec3,
    ) -> Result<Readback<Option<Pick>>> {
        self.journal.roll_back_dropped(&mut self.progress);
        self.picker.record(batch, &self.progress.storage, origin, direction)
    }

    pub(crate) fn read_loads(&mut self, batch: &mut Batch<'_>) -> Result<Readback<Loads>> {
        self.journal.roll_back_dropped(&mut self.progress);
        let owners = self.progress.load_owners.clone();
        let words = self.shared.loads.record_read(batch, ..)?;
        Ok(words.map(move |words| Loads::new(owners.clone(), &words)))
    }

    pub(crate) fn byte_len(&self) -> u64 {
        let Progress { storage, vertices, .. } = &self.progress;
        let Shared { colliders, loads, overflows } = &self.shared;
        let shared = colliders.byte_len() + loads.byte_len() + overflows.byte_len();
        storage.byte_len() + vertices.byte_len() + self.contacts.byte_len() + shared
    }
}
