//! The start of a step: bringing the GPU up to date with everything that the caller has changed.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::Mat4;
use gpu_core::{Batch, Buffer, Contents};

use super::records::{self, Material, Sheet};
use super::{Neighbours, Solver, Step, Storage, neighbours};
use crate::collider::bounds_of;
use crate::progress::{Progress, Seen};
use crate::{NONE, Result, word};

impl Solver {
    /// Replaces the buffers that no longer fit the garments. Returns whether there were any.
    pub(super) fn allocate(
        batch: &mut Batch<'_>,
        step: &Step<'_>,
        progress: &mut Progress,
    ) -> Result<bool> {
        let Progress { storage, neighbours, seen, clock } = progress;
        let replaced = !storage.holds(step.garments);
        if replaced {
            let new = Storage::new(batch.gpu(), step.garments)?;
            new.inherit(batch, storage, step.garments)?;
            seen.retain(|id, _| new.places.binary_search_by_key(id, |place| place.id).is_ok());
            *storage = Arc::new(new);
        }
        if !step.garments.iter().any(|garment| garment.self_collision) {
            *neighbours = None;
        } else if replaced || neighbours.as_ref().is_none_or(|old| !old.serves(step.garments)) {
            let new = Neighbours::new(batch.gpu(), step.garments, step.options.max_neighbors)?;
            *neighbours = Some(Arc::new(new));
            clock.neighbours_last = 0;
        }
        Ok(replaced)
    }

    /// Records the uploads, resets, teleports and poses. Returns whether anything was reset.
    pub(super) fn prepare(
        &mut self,
        batch: &mut Batch<'_>,
        step: &Step<'_>,
        progress: &mut Progress,
    ) -> Result<bool> {
        let Progress { storage, seen, clock, .. } = progress;
        let (mut records, mut sweeps, mut contacts) = (Vec::new(), Vec::new(), 0);
        // Each distinct buffer, and whether a garment starts from a pose in it.
        let mut pose_buffers: Vec<(&Buffer<f32>, bool)> = Vec::new();
        for ((garment, place), pose) in step.garments.iter().zip(&storage.places).zip(step.poses) {
            let (data, events, fabric) = (&garment.pattern.0, garment.events, &garment.fabric);
            let old = seen.remove(&garment.id).filter(|old| old.events.resets == events.resets);
            let teleported =
                old.as_ref().is_some_and(|old| old.events.teleports != events.teleports);
            let motion = match &old {
                None => garment.transform.into(),
                Some(old) if teleported => {
                    glam::DMat4::from(events.carried * old.events.carried.inverse()).as_mat4()
                }
                Some(_) => Mat4::IDENTITY,
            };
            if old.is_none() {
                let packed = bytemuck::cast_slice(&data.particles);
                storage.particles[0].upload(batch, place.particle, packed)?;
                clock.neighbours_last = 0;
            }
            if old.as_ref().is_none_or(|old| old.events.pin_moves != events.pin_moves) {
                storage.goals.upload(batch, place.target, &garment.goals)?;
            }

            let (pose_buffer, [pose_offset, pose_stride]) =
                pose.as_ref().map_or((NONE, [0; 2]), |(buffer, layout)| {
                    let known =
                        pose_buffers.iter().position(|(known, _)| known.raw() == buffer.raw());
                    let index = known.unwrap_or_else(|| {
                        pose_buffers.push((buffer, false));
                        pose_buffers.len() - 1
                    });
                    pose_buffers[index].1 |= old.is_none();
                    (word(index), *layout)
                });
            let reset = old.is_none();
            let first_collider = sweeps.len();
            let from = old
                .filter(|_| !teleported)
                .map_or_else(|| garment.colliders.clone(), |old| old.colliders);
            sweeps.extend(
                garment.colliders.iter().enumerate().map(|(at, to)| to.sweep(from.get(at))),
            );

            let rate = step.options.rate();
            records.push(records::Garment {
                transform: garment.transform.into(),
                motion,
                collider_bounds: bounds_of(&sweeps[first_collider..]),
                sheet: data.grid.map_or(Sheet::zeroed(), |grid| Sheet::new(grid, fabric, rate)),
                material: Material::new(fabric, &data.tables, step.environment.air_density, rate),
                tables: data.tables,
                first_word: place.word,
                first_edge: place.edge,
                first_particle: place.particle,
                particles: garment.pattern.particle_count(),
                first_vertex: garment.first_vertex,
                vertices: garment.pattern.vertex_count(),
                first_target: place.target,
                targets: word(garment.goals.len()),
                first_collider: word(first_collider),
                colliders: word(garment.colliders.len()),
                first_contact: if garment.self_collision { contacts } else { NONE },
                contact_distance: neighbours::contact_distance(garment),
                extent: data.extent,
                middle: data.middle,
                reset: reset.into(),
                teleported: teleported.into(),
                pose_buffer,
                pose_offset,
                pose_stride,
                padding: 0,
            });
            contacts += u32::from(garment.self_collision) * garment.pattern.particle_count();

            let colliders = if step.substeps == 0 { from } else { garment.colliders.clone() };
            seen.insert(garment.id, Seen { events, colliders });
        }
        storage.garments.upload(batch, 0, &records)?;
        self.colliders.ensure_capacity(word(sweeps.len()), Contents::Discard)?;
        self.colliders.upload(batch, 0, &sweeps)?;

        let (particles, origins) = (&storage.particles[0], &storage.origins);
        for ((pose, starts), index) in pose_buffers.into_iter().zip(0_u32..) {
            let jobs = if starts { storage.particle_jobs } else { storage.target_jobs };
            storage.dispatch(
                batch,
                &self.pose,
                jobs,
                &[
                    ("pose", pose),
                    ("pose_buffer", &index),
                    ("goals", &storage.goals),
                    ("particles", particles),
                ],
            )?;
        }
        self.follow.dispatch(
            batch,
            word(records.len()),
            &[("garments", &storage.garments), ("particles", particles), ("origins", origins)],
        )?;
        let moving = u32::from(step.substeps > 0);
        storage.dispatch(
            batch,
            &self.aim,
            storage.target_jobs,
            &[
                ("origins", origins),
                ("goals", &storage.goals),
                ("targets", &storage.targets),
                ("moving", &moving),
            ],
        )?;
        storage.dispatch(
            batch,
            &self.carry,
            storage.particle_runs,
            &[("origins", origins), ("targets", &storage.targets), ("particles", particles)],
        )?;
        Ok(records.iter().any(|record| record.reset == 1))
    }
}
