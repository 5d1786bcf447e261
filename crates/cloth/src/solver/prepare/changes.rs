//! Uploading what the caller has changed since the last step.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{DMat4, Mat4, Vec3};
use gpu_core::{Batch, Buffer};

use crate::collider::{Sweep, bounds_of};
use crate::edits::Hold;
use crate::pattern::Kind;
use crate::solver::Step;
use crate::solver::contact::ball_width;
use crate::solver::progress::{Progress, Snapshot};
use crate::solver::records::{self, Level, Material, Sheet};
use crate::solver::storage::{Place, Storage};
use crate::stiffness::Stiffness;
use crate::{Collider, Garment, NONE, Result, word};

/// What the kernels of one step need to know about the garments.
#[derive(Default)]
pub(super) struct Changes<'a> {
    pub(super) records: Vec<records::Garment>,
    pub(super) sweeps: Vec<Sweep>,
    pub(super) holds: Vec<records::Hold>,
    pub(super) pose_buffers: Vec<PoseBuffer<'a>>,
}

/// A buffer that one or more garments have their poses in.
pub(super) struct PoseBuffer<'a> {
    pub(super) buffer: &'a Buffer<f32>,
    /// Whether one of those garments is new or was reset, so that all its particles must be posed.
    pub(super) starts_garment: bool,
}

impl<'a> Changes<'a> {
    /// Compares each part with its snapshot from the last step, records the uploads of resets and
    /// moved pins, and takes a new snapshot.
    pub(super) fn collect(
        batch: &mut Batch<'_>,
        step: &Step<'a>,
        substeps: u32,
        Progress { storage, snapshots, load_owners, clock, .. }: &mut Progress,
    ) -> Result<Self> {
        let mut changes = Self::default();
        let thickest =
            step.garments.iter().map(|garment| garment.fabric.thickness).fold(0.0, f32::max);
        load_owners.clear();
        for ((garment, place), pose) in step.parts.iter().zip(&storage.places).zip(step.poses) {
            let events = garment.events;
            let mut record = base_record(garment, place, step, clock.splits);
            let old = snapshots.remove(&garment.id);
            let is_newly_bound = old.as_ref().is_none_or(|old| old.events.binds != events.binds);
            record.binds = u32::from(record.bound_to != NONE && is_newly_bound);
            let old = old.filter(|old| old.events.resets == events.resets);
            upload_state(batch, storage, garment, place, old.as_ref())?;
            changes.add_holds(garment, old.as_ref(), substeps);

            let mut colliders = garment.colliders.clone();
            match old {
                None => (record.reset, record.motion) = (1, garment.transform.into()),
                Some(old) if old.events.teleports != events.teleports => {
                    let motion = events.teleport_motion * old.events.teleport_motion.inverse();
                    (record.teleported, record.motion) = (1, DMat4::from(motion).as_mat4());
                }
                Some(old) => colliders = old.colliders,
            }
            changes.add_colliders(&mut record, &colliders, &garment.colliders);
            if garment.pattern.0.kind != Kind::Cloth {
                record.material.thickness = thickest;
                // Loads are indexed like colliders, so a body takes one unused collider.
                changes.sweeps.push(Sweep::zeroed());
            }
            load_owners.push((garment.id, record.first_collider..word(changes.sweeps.len())));
            if let Some((buffer, layout)) = pose {
                changes.add_pose(&mut record, buffer, *layout);
            }
            changes.records.push(record);
            if substeps > 0 {
                colliders = Arc::clone(&garment.colliders);
            }
            snapshots.insert(garment.id, Snapshot { events, colliders });
        }
        Ok(changes)
    }

    fn add_colliders(&mut self, record: &mut records::Garment, from: &[Collider], to: &[Collider]) {
        let first = self.sweeps.len();
        self.sweeps.extend(to.iter().enumerate().map(|(at, to)| to.sweep(from.get(at))));
        (record.first_collider, record.colliders) = (word(first), word(to.len()));
        record.collider_bounds = bounds_of(&self.sweeps[first..]);
    }

    /// Adds the holds that are new, and every grab: a grabbed particle's displacement towards its
    /// goal is set again in each step.
    fn add_holds(&mut self, garment: &Garment, snapshot: Option<&Snapshot>, substeps: u32) {
        let (data, edits) = (&garment.pattern.0, snapshot.map_or(0, |old| old.events.edits));
        for (particle, hold) in garment.holds.since(edits, |hold| matches!(hold, Hold::Grabbed(_)))
        {
            let rest = data.particles[particle as usize];
            let is_pin = rest.area < 0.0;
            let (goal, fraction) = match hold {
                Hold::Grabbed(goal) if substeps > 0 => (goal, 1.0 / substeps as f32),
                _ => (Vec3::ZERO, 0.0),
            };
            let is_free = matches!(hold, Hold::Released);
            self.holds.push(records::Hold {
                goal,
                fraction,
                garment: word(self.records.len()),
                particle,
                area: if is_free { rest.area.abs() } else { -rest.area.abs() },
                link: if is_free && !is_pin { rest.link } else { NONE },
                anchor: if is_pin { rest.link } else { NONE },
                ..Zeroable::zeroed()
            });
        }
    }

    fn add_pose(&mut self, record: &mut records::Garment, buffer: &'a Buffer<f32>, at: [u32; 2]) {
        let known = self.pose_buffers.iter().position(|known| known.buffer.raw() == buffer.raw());
        let index = known.unwrap_or_else(|| {
            self.pose_buffers.push(PoseBuffer { buffer, starts_garment: false });
            self.pose_buffers.len() - 1
        });
        self.pose_buffers[index].starts_garment |= record.reset == 1;
        record.pose_buffer = word(index);
        [record.pose_offset, record.pose_stride] = at;
    }
}

/// Uploads the rest state of a garment that has no snapshot, and the pins that have moved since the
/// snapshot.
fn upload_state(
    batch: &mut Batch<'_>,
    storage: &Storage,
    garment: &Garment,
    place: &Place,
    snapshot: Option<&Snapshot>,
) -> Result<()> {
    if snapshot.is_none() {
        let particles = bytemuck::cast_slice(&garment.pattern.0.particles);
        storage.particles.upload(batch, place.particle, particles)?;
        storage.goals.upload(batch, place.target, &garment.pattern.rest_goals())?;
    }
    let moved = garment.moved_pins.since(snapshot.map_or(0, |old| old.events.edits), |_| false);
    for run in moved.chunk_by(|one, next| one.0 + 1 == next.0) {
        let goals: Vec<_> = run.iter().map(|(_, goal)| goal.extend(0.0)).collect();
        storage.goals.upload(batch, place.target + run[0].0, &goals)?;
    }
    Ok(())
}

/// The part of a garment's record that does not depend on the last step.
fn base_record(garment: &Garment, place: &Place, step: &Step<'_>, splits: u32) -> records::Garment {
    let (data, fabric, rate) = (&*garment.pattern.0, &garment.fabric, step.options.rate());
    let mut stiffness = Stiffness::new(data, fabric, rate);
    // Split substeps keep the fabric as it is, and give more of each force to the fine levels.
    let split_rate = rate * splits as f32;
    if splits > 1 {
        stiffness = Stiffness::new(data, &stiffness.as_fabric(*fabric, rate), split_rate);
    }
    records::Garment {
        transform: garment.transform.into(),
        motion: Mat4::IDENTITY,
        sheet: data.grid.map_or(Sheet::zeroed(), |grid| Sheet::new(grid, &stiffness)),
        material: Material::new(data, fabric, &stiffness, step.environment.air_density, split_rate),
        levels: Level::all(data, &stiffness, place),
        level_count: word(data.levels.len()),
        tables: data.tables,
        first_word: place.word,
        first_side: if data.grid.is_some() { NONE } else { place.side },
        sides: word(data.sides.len()),
        triangles: data.triangles,
        first_particle: place.particle,
        particles: garment.pattern.particle_count(),
        first_reaction: place.force + garment.pattern.particle_count(),
        first_vertex: garment.first_vertex,
        vertices: garment.pattern.vertex_count(),
        first_target: place.target,
        targets: word(data.targets.len()),
        origin_slot: place.origin,
        kind: data.kind as u32,
        layer: garment.layer.map_or(NONE, u32::from),
        has_contacts: place.roles.has_contacts().into(),
        first_rest: if place.roles.self_collision { place.rest } else { NONE },
        first_facet: place.facet,
        first_patch_word: place.patch_word,
        first_ball: place.ball,
        ball_width: if place.roles.balls { ball_width(garment) } else { 0.0 },
        bound_to: garment.body.and_then(|body| step.body_index(body)).map_or(NONE, word),
        extent: data.extent,
        middle: data.middle,
        pose_buffer: NONE,
        ..Zeroable::zeroed()
    }
}
