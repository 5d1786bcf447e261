//! Which kinds of contact a garment or a body takes part in.

use crate::pattern::Kind;
use crate::{Contact, Garment};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::solver) struct Roles {
    /// Its triangles collide with other triangles, and so are in the tree.
    pub(in crate::solver) surfaces: bool,
    /// It collides with itself as balls.
    pub(in crate::solver) balls: bool,
    /// It collides with itself, in either way.
    pub(in crate::solver) self_collision: bool,
    /// One of its colliders could pass between its particles.
    pub(in crate::solver) shapes: bool,
}

impl Roles {
    pub(in crate::solver) fn of(part: &Garment, contact: Contact, has_bodies: bool) -> Self {
        let data = &part.pattern.0;
        // A rope has no surface.
        let uses_surfaces = contact == Contact::Surfaces && data.triangles > 0;
        let meets_others = has_bodies || part.layer.is_some() || data.kind != Kind::Cloth;
        let can_slip_through = |collider: &crate::Collider| {
            collider.depth_between(data.longest_edge) > part.fabric.thickness / 2.0
        };
        Self {
            surfaces: (meets_others && data.triangles > 0)
                || (part.self_collision && uses_surfaces),
            balls: part.self_collision && !uses_surfaces,
            self_collision: part.self_collision,
            shapes: uses_surfaces && part.colliders.iter().any(can_slip_through),
        }
    }

    /// Whether the contact stage integrates its particles, instead of `advance.wgsl`.
    pub(in crate::solver) fn has_contacts(self) -> bool {
        self.surfaces || self.balls || self.shapes
    }
}
