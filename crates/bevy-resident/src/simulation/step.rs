//! In the render world: updating the one `cloth::Cloth` from each `Frame`, and stepping it.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::render::mesh::allocator::MeshAllocator;
use bevy::render::renderer::RenderContext;
use cloth::{BodyId, ClothOptions, GarmentId, Pose, StepOptions};
use gpu_core::{Batch, Buffer, Contents, Gpu, Result};

use super::extract::{Frame, GarmentFrame};
use super::mesh::{ColliderMesh, GarmentMesh};
use super::vertices::{Tables, VertexWriter};
use crate::RenderGpu;
use crate::problems::Problems;

/// A move of more metres than this in one frame is a teleport: the cloth keeps its shape.
const TELEPORT_DISTANCE: f32 = 2.0;
/// Garments are bound to a body in its bind pose, which then blends to its animation over this time.
const EASE_SECONDS: f32 = 0.5;

#[derive(Resource)]
pub(super) struct Options(pub(super) ClothOptions);

#[derive(Resource)]
pub(super) struct Simulation {
    gpu: Gpu,
    cloth: cloth::Cloth,
    garments: BTreeMap<Entity, Garment>,
    bodies: BTreeMap<Entity, Body>,
    /// The entities of the last frame's shapes, in order.
    shapes: Vec<Entity>,
    joints: Buffer<Mat4>,
    writer: VertexWriter,
    problems: Problems,
}

struct Garment {
    mesh: Arc<GarmentMesh>,
    worn_by: Option<BodyId>,
    /// Absent if adding it to the cloth failed. That is not retried.
    added: Option<(GarmentId, Tables)>,
}

struct Body {
    mesh: Arc<ColliderMesh>,
    /// Absent if the cloth refused it.
    id: Option<BodyId>,
    /// The progress of the blend from its bind pose to its animation, from 0 to 1.
    eased: f32,
}

pub(super) fn start(mut commands: Commands, gpu: If<Res<RenderGpu>>, options: Res<Options>) {
    match Simulation::new(&gpu, &options.0) {
        Ok(simulation) => commands.insert_resource(simulation),
        Err(error) => error!("cloth is off: {error}"),
    }
}

pub(super) fn step(
    mut simulation: If<ResMut<Simulation>>,
    frame: Res<Frame>,
    meshes: Res<MeshAllocator>,
    mut context: RenderContext,
) {
    if frame.garments.is_empty() && simulation.garments.is_empty() {
        return;
    }
    simulation.update_bodies(&frame);
    simulation.update_garments(&frame);
    let gpu = simulation.gpu.clone();
    let mut batch = gpu.batch(context.command_encoder());
    let stepped = simulation.record_step(&mut batch, &frame);
    if simulation.problems.check(None, "stepping the cloth", stepped).is_some() {
        simulation.write_vertices(&mut batch, &frame, &meshes);
    }
}

impl Simulation {
    fn new(gpu: &Gpu, options: &ClothOptions) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            cloth: cloth::Cloth::new(gpu, options)?,
            garments: BTreeMap::new(),
            bodies: BTreeMap::new(),
            shapes: Vec::new(),
            joints: Buffer::new(gpu, "cloth joints", 0)?,
            writer: VertexWriter::new(gpu)?,
            problems: Problems::default(),
        })
    }

    /// Whether `garment` is in the cloth as it is now described.
    fn has(&self, entity: &Entity, garment: &GarmentFrame) -> bool {
        self.garments.get(entity).is_some_and(|known| {
            Arc::ptr_eq(&known.mesh, &garment.mesh) && known.worn_by == self.wearer_of(garment)
        })
    }

    fn wearer_of(&self, garment: &GarmentFrame) -> Option<BodyId> {
        self.bodies.get(&garment.worn_by?)?.id
    }

    /// Adds, removes and moves bodies. A skinned body that gets a new garment is added again in its
    /// bind pose, which also restarts the garments that it already wears.
    fn update_bodies(&mut self, frame: &Frame) {
        let new = frame.garments.iter().filter(|(entity, garment)| !self.has(entity, garment));
        let dressing: Vec<_> = new.filter_map(|(_, garment)| garment.worn_by).collect();
        let Self { cloth, bodies, problems, .. } = self;
        let is_gone = |entity: &Entity, known: &mut Body| {
            frame.bodies.get(entity).is_none_or(|body| {
                !Arc::ptr_eq(&known.mesh, &body.mesh)
                    || dressing.contains(entity) && !body.pose.joints.is_empty()
            })
        };
        for (entity, body) in bodies.extract_if(.., is_gone) {
            body.id
                .map(|id| problems.check(entity, "removing the collider", cloth.remove_body(id)));
        }
        for (&entity, body) in &frame.bodies {
            let transform = body.pose.transform;
            let known = bodies.entry(entity).and_modify(|known| {
                known.eased = (known.eased + frame.seconds / EASE_SECONDS).min(1.0);
            });
            let known = known.or_insert_with(|| {
                let id = cloth.add_body(&body.mesh.body, transform);
                let is_worn = frame.garments.values().any(|each| each.worn_by == Some(entity));
                let id = problems.check(entity, "adding the collider", id);
                Body { mesh: body.mesh.clone(), id, eased: if is_worn { 0.0 } else { 1.0 } }
            });
            let Some(id) = known.id else { continue };
            let moved =
                cloth.body_mut(id).and_then(|body| match jumps(body.transform(), transform) {
                    true => body.teleport(transform),
                    false => body.set_transform(transform),
                });
            problems.check(entity, "moving the collider", moved);
        }
    }

    fn update_garments(&mut self, frame: &Frame) {
        let stays = |entity| frame.garments.get(entity).is_some_and(|now| self.has(entity, now));
        let gone: Vec<_> = self.garments.keys().filter(|entity| !stays(*entity)).copied().collect();
        for entity in gone {
            if let Some(Garment { added: Some((id, _)), .. }) = self.garments.remove(&entity) {
                self.problems.check(entity, "removing the cloth", self.cloth.remove(id));
            }
        }
        let are_shapes_new = !frame.shapes.keys().eq(&self.shapes);
        self.shapes = frame.shapes.keys().copied().collect();
        let shapes: Vec<_> = frame.shapes.values().copied().collect();
        for (&entity, garment) in &frame.garments {
            if !self.garments.contains_key(&entity) {
                self.add_garment(entity, garment);
            }
            let Some((id, _)) = self.garments[&entity].added else { continue };
            let Ok(piece) = self.cloth.garment_mut(id) else { continue };
            let (old, new) = (piece.transform(), garment.pose.transform);
            // The cloth interpolates each collider from the one at the same index in the last step.
            // If the list has changed those are unrelated, and a teleport in place prevents that.
            let moved = match (jumps(old, new), are_shapes_new) {
                (true, _) => piece.teleport(new),
                (false, true) => piece.teleport(old).and_then(|()| piece.set_transform(new)),
                (false, false) => piece.set_transform(new),
            };
            self.problems.check(entity, "moving the cloth", moved);
            self.problems.check(entity, "the fabric", piece.set_fabric(garment.fabric));
            self.problems.check(None, "the cloth's colliders", piece.set_colliders(&shapes));
            piece.set_self_collision(garment.self_collision);
            piece.set_layer(garment.layer);
        }
        let environment = self.cloth.set_environment(frame.environment);
        self.problems.check(None, "the wind and gravity", environment);
    }

    fn add_garment(&mut self, entity: Entity, garment: &GarmentFrame) {
        let worn_by = self.wearer_of(garment);
        let added = Tables::new(&self.gpu, &garment.mesh).and_then(|tables| {
            Ok((self.cloth.add(&garment.mesh.pattern, garment.pose.transform)?, tables))
        });
        let added = self.problems.check(entity, "adding the cloth", added);
        if let Some(((id, _), body)) = added.as_ref().zip(worn_by) {
            self.problems.check(entity, "wearing the cloth", self.cloth.bind(*id, body));
        }
        self.garments.insert(entity, Garment { mesh: garment.mesh.clone(), worn_by, added });
    }

    fn record_step(&mut self, batch: &mut Batch<'_>, frame: &Frame) -> Result<()> {
        let mut matrices = Vec::new();
        // Appends `joints`, blended from the bind pose by a smoothstep of `eased`. Returns the index
        // of the first, if there are any.
        let mut push = |joints: &[Mat4], eased: f32| {
            let first = u32::try_from(matrices.len()).ok().filter(|_| !joints.is_empty())?;
            let share = eased * eased * (3.0 - 2.0 * eased);
            matrices
                .extend(joints.iter().map(|&joint| joint * share + Mat4::IDENTITY * (1.0 - share)));
            Some(first)
        };
        let garments = self.garments.iter().filter_map(|(entity, garment)| {
            Some((garment.added.as_ref()?.0, push(&frame.garments[entity].pose.joints, 1.0)?))
        });
        let garments: Vec<_> = garments.collect();
        let bodies = self.bodies.iter().filter_map(|(entity, body)| {
            Some((body.id?, push(&frame.bodies[entity].pose.joints, body.eased)?))
        });
        let bodies: Vec<_> = bodies.collect();
        let count = gpu_core::checked_count("joints", matrices.len())?;
        self.joints.ensure_capacity(count, Contents::Discard)?;
        self.joints.upload(batch, 0, &matrices)?;

        let pose = |first| Pose::joints(&self.joints, first);
        let garments: Vec<_> = garments.into_iter().map(|(id, first)| (id, pose(first))).collect();
        let bodies: Vec<_> = bodies.into_iter().map(|(id, first)| (id, pose(first))).collect();
        let options =
            StepOptions::default().poses(&garments).body_poses(&bodies).skip_normals(true);
        self.cloth.step_with(batch, frame.seconds, &options).map(drop)
    }

    fn write_vertices(&mut self, batch: &mut Batch<'_>, frame: &Frame, meshes: &MeshAllocator) {
        for (&entity, garment) in &self.garments {
            let Some((id, tables)) = &garment.added else { continue };
            let garment = &frame.garments[&entity];
            let written = self.writer.write(batch, (&mut self.cloth, *id), garment, tables, meshes);
            self.problems.check(entity, "drawing the cloth", written);
        }
    }
}

fn jumps(from: Affine3A, to: Affine3A) -> bool {
    from.translation.distance(to.translation) > TELEPORT_DISTANCE
}
