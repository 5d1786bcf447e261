//! A [`Body`] as a collider of a [`Cloth`]. It is posed on the CPU, which handles both skins and
//! morph targets.

use std::sync::Arc;

use cloth::{Attribute, BodyId, Cloth, GarmentId, Pose};
use glam::{Affine3A, Mat4, Vec3};
use gpu_core::{Batch, Buffer, Gpu, Result, Submission};
use mesh_normals::{Normals, NormalsOptions, Table};

use super::Body;
use crate::scenes::shading::Geometry;

pub(super) struct Wearer {
    body: Arc<Body>,
    id: BodyId,
    /// The garments that are bound to it.
    held: Vec<GarmentId>,
    /// The step that bound the garments. If its encoder is dropped, the animation starts again.
    first_step: Option<Submission>,
    /// The time in the animation, in seconds. It is negative while the body eases in.
    time: f64,
    /// The origin of the body's space in the world. When an animation that travels loops, this
    /// jumps back and teleports the garments along, so that the pose within that space stays
    /// continuous.
    origin: Vec3,
    /// The mesh's vertices in the world.
    world: Vec<Vec3>,
    /// The vertices in the body's space, with the copies that creases need.
    positions: Buffer<f32>,
    normals: Buffer<f32>,
    indices: Buffer<u32>,
    table: Table,
    kernels: Normals,
}

impl Wearer {
    /// Adds `body` to `cloth`, and binds the `held` garments to it.
    pub(super) fn new(
        gpu: &Gpu,
        cloth: &mut Cloth,
        body: Arc<Body>,
        held: Vec<GarmentId>,
    ) -> Result<Self> {
        let topology = body.creases.topology();
        let vectors = |label| Buffer::new(gpu, label, 3 * topology.vertex_count());
        Ok(Self {
            id: add_and_bind(cloth, &body, &held)?,
            held,
            first_step: None,
            time: 0.0,
            origin: Vec3::ZERO,
            world: Vec::new(),
            positions: vectors("body positions")?,
            normals: vectors("body normals")?,
            indices: Buffer::from_slice(gpu, "body", topology.indices())?,
            table: Table::new(gpu, topology)?,
            kernels: Normals::new(gpu, &NormalsOptions::default())?,
            body,
        })
    }

    /// Returns to the stored pose. The body is removed and added again, since otherwise the cloth
    /// would sweep it from its last pose.
    pub(super) fn restart(&mut self, cloth: &mut Cloth) -> Result<()> {
        self.move_origin(cloth, Vec3::ZERO)?;
        cloth.remove_body(self.id)?;
        self.id = add_and_bind(cloth, &self.body, &self.held)?;
        self.first_step = None;
        Ok(())
    }

    /// Records posing the body `seconds` later, for the cloth's next step. The first step has the
    /// stored pose, on which the garments were modelled.
    pub(super) fn advance(
        &mut self,
        batch: &mut Batch<'_>,
        cloth: &mut Cloth,
        seconds: f32,
    ) -> Result<(BodyId, Pose<'_>)> {
        if self.first_step.as_ref().is_none_or(Submission::is_dropped) {
            self.first_step = Some(batch.submission());
            self.time = -f64::from(self.body.lead_in());
        } else {
            self.time += f64::from(seconds);
        }
        let loops;
        (loops, self.world) = self.body.at(self.time)?;
        self.move_origin(cloth, loops * self.body.loop_jump)?;

        let mut points = self.body.creases.split(&self.world)?;
        points.iter_mut().for_each(|point| *point -= self.origin);
        self.positions.upload(batch, 0, bytemuck::cast_slice(&points))?;
        let [positions, normals] =
            [&self.positions, &self.normals].map(|buffer| Attribute::new(buffer, 0, 12));
        self.kernels.compute(batch, &self.table, positions, normals)?;
        Ok((self.id, Pose::vertices(positions)))
    }

    fn move_origin(&mut self, cloth: &mut Cloth, origin: Vec3) -> Result<()> {
        if origin == self.origin {
            return Ok(());
        }
        self.origin = origin;
        let transform = Affine3A::from_translation(origin);
        for id in cloth.garments().map(cloth::Garment::id).collect::<Vec<_>>() {
            cloth.garment_mut(id)?.teleport(transform)?;
        }
        cloth.body_mut(self.id)?.teleport(transform)
    }

    pub(super) fn positions(&self) -> &[Vec3] {
        &self.world
    }

    /// How far the floor has slid under the body in this loop of its animation.
    pub(super) fn travel(&self) -> f32 {
        self.body.pace() * self.body.loops(self.time).1
    }

    /// How far the body has travelled in this loop of its animation, assuming a steady speed.
    pub(super) fn displacement(&self) -> Vec3 {
        let share = self.body.loops(self.time).1 / self.body.duration().max(f32::MIN_POSITIVE);
        -share * self.body.loop_jump
    }

    pub(super) fn geometry(&self) -> Geometry<'_> {
        let transform = Mat4::from_translation(self.origin);
        Geometry { transform, ..Geometry::new(&self.positions, &self.normals, &self.indices) }
    }
}

fn add_and_bind(cloth: &mut Cloth, body: &Body, held: &[GarmentId]) -> Result<BodyId> {
    let id = cloth.add_body(&body.collider, Affine3A::IDENTITY)?;
    held.iter().try_for_each(|&garment| cloth.bind(garment, id))?;
    Ok(id)
}
