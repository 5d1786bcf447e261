//! A triangle mesh in the world, which pushes cloth.

use std::fmt;

use glam::Affine3A;

use crate::{Garment, GarmentId, Result};

/// Names a [`Body`] in the [`Cloth`](crate::Cloth) that it was added to. It is never reused.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub(crate) GarmentId);

impl fmt::Debug for BodyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BodyId").field(&self.0.0).finish()
    }
}

/// A [`BodyMesh`](crate::BodyMesh) placed in the world. Every garment of its cloth collides with it.
///
/// To skin it or to pose it from a buffer, see [`StepOptions::body_poses`](crate::StepOptions::body_poses).
#[derive(Debug)]
pub struct Body(pub(crate) Garment);

impl Body {
    /// The transform from its mesh and its pose to the world.
    pub fn transform(&self) -> Affine3A {
        self.0.transform()
    }

    /// Moves the body to `transform` over the course of the next step, pushing cloth on its way.
    ///
    /// # Errors
    /// If `transform` scales, shears or mirrors, or is not finite.
    pub fn set_transform(&mut self, transform: Affine3A) -> Result<()> {
        self.0.set_transform(transform)
    }

    /// Puts the body at `transform` at once, without sweeping through cloth. Teleport its garments
    /// too.
    ///
    /// # Errors
    /// As [`set_transform`](Self::set_transform).
    pub fn teleport(&mut self, transform: Affine3A) -> Result<()> {
        self.0.teleport(transform)
    }
}
