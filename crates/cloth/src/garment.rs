//! One piece of cloth in the world.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, DAffine3, Mat3A, Vec3};
use gpu_core::check_limit;

use crate::edits::{Edits, Hold};
use crate::pattern::Kind;
use crate::settings::check_vector;
use crate::{BodyId, Collider, Error, Fabric, Pattern, Result};

/// Bounds a loop: every particle is tested against every collider of its garment in every substep.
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
    pub(crate) layer: Option<u16>,
    /// The body that its targets follow.
    pub(crate) body: Option<BodyId>,
    /// The positions from `set_pin`, in the garment's space, keyed by target.
    pub(crate) moved_pins: Edits<Vec3>,
    /// Keyed by particle.
    pub(crate) holds: Edits<Hold>,
    pub(crate) events: Events,
}

/// Running totals, so that a step can tell what has happened since the last one that ran.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Events {
    pub(crate) resets: u64,
    /// Changes to single vertices.
    pub(crate) edits: u64,
    pub(crate) binds: u64,
    pub(crate) teleports: u64,
    /// The product of all its teleports' motions.
    pub(crate) teleport_motion: DAffine3,
}

impl Garment {
    pub(crate) fn new(id: GarmentId, pattern: &Pattern, transform: Affine3A) -> Result<Self> {
        check_rigid(pattern, transform)?;
        Ok(Self {
            id,
            pattern: pattern.clone(),
            fabric: Fabric::default(),
            transform,
            colliders: Arc::default(),
            self_collision: false,
            first_vertex: 0,
            first_index: 0,
            layer: None,
            body: None,
            moved_pins: Edits::default(),
            holds: Edits::default(),
            events: Events::default(),
        })
    }

    /// Its id in the cloth.
    pub fn id(&self) -> GarmentId {
        self.id
    }

    /// What it was made from.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// Its range in the cloth's vertices. Removing an earlier garment shifts it.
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
    ///
    /// # Errors
    /// If a value is negative, not finite or over 10⁹, or the density is under 10⁻⁶.
    pub fn set_fabric(&mut self, fabric: Fabric) -> Result<()> {
        fabric.check()?;
        self.fabric = fabric;
        Ok(())
    }

    /// The transform from its pattern, its pins and its pose to the world.
    pub fn transform(&self) -> Affine3A {
        self.transform
    }

    /// Moves its pins and its pose, over the course of the next step; the cloth swings after them.
    ///
    /// # Errors
    /// If `transform` scales, shears or mirrors, or is not finite.
    pub fn set_transform(&mut self, transform: Affine3A) -> Result<()> {
        check_rigid(&self.pattern, transform)?;
        self.transform = transform;
        Ok(())
    }

    /// Sets the transform and takes the cloth along, with its folds and its velocities. In the next
    /// step its colliders jump to their new places, and do not sweep there.
    ///
    /// # Errors
    /// As [`set_transform`](Self::set_transform).
    pub fn teleport(&mut self, transform: Affine3A) -> Result<()> {
        check_rigid(&self.pattern, transform)?;
        let motion = transform.as_daffine3() * self.transform.as_daffine3().inverse();
        self.events.teleport_motion = motion * self.events.teleport_motion;
        self.events.teleports += 1;
        self.transform = transform;
        Ok(())
    }

    /// Starts it again at rest, with the pattern's pins and no others. It takes the shape of the
    /// [`Pose`](crate::Pose) that the next step gives it, or else that of its pattern.
    pub fn reset(&mut self) {
        (self.moved_pins, self.holds) = Default::default();
        self.events.resets += 1;
    }

    /// Moves a pinned `vertex` to `position`, in the garment's space, over the course of the next
    /// step. For a vertex with a [maximum distance](crate::PatternOptions::max_distances), it moves
    /// the point that the distance is measured from. A [`Pose`](crate::Pose) in that step overrides
    /// it, and so does a body that the garment is bound to. The other pins stay as they are.
    ///
    /// # Errors
    /// If the pattern gives `vertex` neither a pin nor a finite maximum distance, or `position` is
    /// not finite.
    pub fn set_pin(&mut self, vertex: u32, position: Vec3) -> Result<()> {
        check_vector(format_args!("the position of pin {vertex}"), position)?;
        let Some(target) = self.pattern.0.target_of(self.pattern.checked_particle(vertex)?) else {
            let problem = "its pattern does not pin or hold it";
            return Err(Error::invalid(format_args!("vertex {vertex}"), problem));
        };
        self.moved_pins.set(&mut self.events.edits, target, position);
        Ok(())
    }

    /// Takes hold of any `vertex`, and moves it to `position` in the world over the course of the
    /// next step. It stays there until it is grabbed again, [released](Self::release) or reset.
    ///
    /// # Errors
    /// If the pattern has no such vertex, or `position` is not finite.
    pub fn grab(&mut self, vertex: u32, position: Vec3) -> Result<()> {
        check_vector(format_args!("the position of vertex {vertex}"), position)?;
        self.hold(vertex, Hold::Grabbed(position))
    }

    /// Pins any `vertex` where it is in the world, until it is released or reset.
    ///
    /// # Errors
    /// If the pattern has no such vertex.
    pub fn pin(&mut self, vertex: u32) -> Result<()> {
        self.hold(vertex, Hold::Pinned)
    }

    /// Lets go of a `vertex` that was grabbed or pinned, here or by its pattern. It keeps its speed,
    /// so cloth can be thrown. A reset brings the pattern's pins back.
    ///
    /// # Errors
    /// If the pattern has no such vertex.
    pub fn release(&mut self, vertex: u32) -> Result<()> {
        self.hold(vertex, Hold::Released)
    }

    fn hold(&mut self, vertex: u32, hold: Hold) -> Result<()> {
        self.holds.set(&mut self.events.edits, self.pattern.checked_particle(vertex)?, hold);
        Ok(())
    }

    /// The shapes that it collides with.
    pub fn colliders(&self) -> &[Collider] {
        &self.colliders
    }

    /// Says where its colliders are at the end of the next step. Each one sweeps there from the one
    /// that had its place in the list, so keep the order. Where they overlap, the last one wins.
    ///
    /// # Errors
    /// If there are more than 1,024, or one fails [`Collider::check`].
    pub fn set_colliders(&mut self, colliders: &[Collider]) -> Result<()> {
        let count = colliders.len() as u64;
        check_limit("the number of colliders", count, "colliders of one garment", MAX_COLLIDERS)?;
        for (index, collider) in colliders.iter().enumerate() {
            collider.check_as(format_args!("collider {index}"))?;
        }
        self.colliders = colliders.into();
        Ok(())
    }

    /// Whether it collides with itself.
    pub fn self_collision(&self) -> bool {
        self.self_collision
    }

    /// Turns self-collision on or off. It starts off, and [`Contact`](crate::Contact) chooses the
    /// method.
    pub fn set_self_collision(&mut self, on: bool) {
        self.self_collision = on;
    }

    /// Its layer, if it collides with other garments.
    pub fn layer(&self) -> Option<u16> {
        self.layer
    }

    /// Makes it collide with the other garments that have a layer. At first it has none.
    ///
    /// In one layer, garments keep to whichever sides of each other they are on. A higher layer is
    /// worn over a lower one: it stays in front of that one's counter-clockwise triangles, and comes
    /// back there if it is pushed through.
    pub fn set_layer(&mut self, layer: Option<u16>) {
        self.layer = layer;
    }
}

fn check_rigid(pattern: &Pattern, transform: Affine3A) -> Result<()> {
    let (what, shape) = match pattern.0.kind {
        Kind::Cloth => ("a garment's transform", "pattern"),
        Kind::ThinBody | Kind::SolidBody => ("a body's transform", "mesh"),
    };
    check_vector(format_args!("the translation of {what}"), transform.translation.into())?;
    let matrix = transform.matrix3;
    if (matrix * matrix.transpose()).abs_diff_eq(Mat3A::IDENTITY, 1e-3)
        && matrix.determinant() > 0.0
    {
        return Ok(());
    }
    Err(Error::invalid(
        what,
        format_args!("{matrix} is not a rotation; scale or mirror the {shape} instead"),
    ))
}
