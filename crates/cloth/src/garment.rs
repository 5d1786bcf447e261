//! One piece of cloth in the world.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, DAffine3, Mat3A, Vec3, Vec4};
use gpu_core::check_limit;

use crate::settings::check_vector;
use crate::{Collider, Error, Fabric, Pattern, Result};

/// Every particle meets every collider of its garment in every substep.
const MAX_COLLIDERS: u32 = 1024;

/// Names a [`Garment`] in the [`Cloth`](crate::Cloth) that it was added to. It is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GarmentId(pub(crate) u64);

/// A [`Pattern`] placed in the world, with a fabric and colliders of its own.
///
/// Changes cost nothing on the GPU until the next step, which records them. A change that fails
/// leaves the garment as it was.
#[derive(Debug)]
pub struct Garment {
    pub(crate) id: GarmentId,
    pub(crate) pattern: Pattern,
    pub(crate) fabric: Fabric,
    pub(crate) transform: Affine3A,
    pub(crate) colliders: Arc<[Collider]>,
    pub(crate) self_collision: bool,
    pub(crate) first_vertex: u32,
    pub(crate) first_index: u32,
    /// Where each of the pattern's targets is, in the garment's space.
    pub(crate) goals: Vec<Vec4>,
    pub(crate) events: Events,
}

/// Running totals, so that a step can tell what has happened since the last one that ran.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Events {
    pub(crate) resets: u64,
    pub(crate) pin_moves: u64,
    pub(crate) teleports: u64,
    /// All the teleports, one after another.
    pub(crate) carried: DAffine3,
}

impl Garment {
    pub(crate) fn new(id: GarmentId, pattern: &Pattern, transform: Affine3A) -> Result<Self> {
        check_rigid(transform)?;
        Ok(Self {
            id,
            pattern: pattern.clone(),
            fabric: Fabric::default(),
            transform,
            colliders: Arc::default(),
            self_collision: false,
            first_vertex: 0,
            first_index: 0,
            goals: pattern.rest_goals(),
            events: Events::default(),
        })
    }

    /// Its name in the cloth.
    pub fn id(&self) -> GarmentId {
        self.id
    }

    /// What it was made from.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// Its place among the cloth's vertices. Removing an earlier garment moves it.
    pub fn vertex_range(&self) -> Range<u32> {
        self.first_vertex..self.first_vertex + self.pattern.vertex_count()
    }

    /// Its place in [`Cloth::indices`](crate::Cloth::indices), to draw with a base vertex of zero.
    pub fn index_range(&self) -> Range<u32> {
        self.first_index..self.first_index + self.pattern.index_count()
    }

    /// Its material.
    pub fn fabric(&self) -> Fabric {
        self.fabric
    }

    /// Changes its material.
    pub fn set_fabric(&mut self, fabric: Fabric) -> Result<()> {
        fabric.check()?;
        self.fabric = fabric;
        Ok(())
    }

    /// What takes its pattern, its pins and its pose to the world.
    pub fn transform(&self) -> Affine3A {
        self.transform
    }

    /// Moves its pins and its pose, over the course of the next step; the cloth swings after them.
    /// A transform is a rotation and a translation, with no scale.
    pub fn set_transform(&mut self, transform: Affine3A) -> Result<()> {
        check_rigid(transform)?;
        self.transform = transform;
        Ok(())
    }

    /// Sets the transform and takes the cloth along, with its folds and its velocities. Its
    /// colliders jump to their next places, where they would otherwise sweep there.
    pub fn teleport(&mut self, transform: Affine3A) -> Result<()> {
        check_rigid(transform)?;
        let motion = transform.as_daffine3() * self.transform.as_daffine3().inverse();
        self.events.carried = motion * self.events.carried;
        self.events.teleports += 1;
        self.transform = transform;
        Ok(())
    }

    /// Starts it again at rest, with its pins where the pattern has them. It takes the shape of
    /// the [`Pose`](crate::Pose) that the next step gives it, or else that of its pattern.
    pub fn reset(&mut self) {
        self.goals = self.pattern.rest_goals();
        self.events.resets += 1;
    }

    /// Moves a pinned or held `vertex` to `position`, in the garment's space, over the course of
    /// the next step. A [`Pose`](crate::Pose) in that step overrides it.
    pub fn set_pin(&mut self, vertex: u32, position: Vec3) -> Result<()> {
        check_vector(format_args!("the position of pin {vertex}"), position)?;
        self.goals[self.pattern.target_of(vertex)?] = position.extend(0.0);
        self.events.pin_moves += 1;
        Ok(())
    }

    /// What it collides with.
    pub fn colliders(&self) -> &[Collider] {
        &self.colliders
    }

    /// Says where its colliders are at the end of the next step. Each one sweeps there from the one
    /// that had its place in the list, so keep the order. Where they overlap, the last one wins.
    pub fn set_colliders(&mut self, colliders: &[Collider]) -> Result<()> {
        let count = colliders.len() as u64;
        check_limit("the number of colliders", count, "colliders of one garment", MAX_COLLIDERS)?;
        colliders.iter().enumerate().try_for_each(|(index, collider)| collider.check(index))?;
        self.colliders = colliders.into();
        Ok(())
    }

    /// Whether it collides with itself.
    pub fn self_collision(&self) -> bool {
        self.self_collision
    }

    /// Makes it collide with itself, which is off at first. Layers then stay a little more than
    /// an edge's length apart, or twice the fabric's thickness if that is more.
    pub fn set_self_collision(&mut self, on: bool) {
        self.self_collision = on;
    }
}

fn check_rigid(transform: Affine3A) -> Result<()> {
    check_vector("the translation of a garment's transform", transform.translation.into())?;
    let matrix = transform.matrix3;
    if (matrix * matrix.transpose()).abs_diff_eq(Mat3A::IDENTITY, 1e-3)
        && matrix.determinant() > 0.0
    {
        return Ok(());
    }
    Err(Error::invalid(
        "a garment's transform",
        format_args!("{matrix} is not a rotation; scale or mirror the pattern instead"),
    ))
}
