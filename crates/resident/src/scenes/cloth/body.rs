//! A body that wears garments: its mesh, and its pose at any time.

use cloth::{BodyMesh, BodyOptions};
use glam::Vec3;
use gpu_core::{Error, Result};
use mesh_files::{Model, Rig};
use mesh_normals::{Creases, Topology, Weld};

use super::character::Figure;
use crate::mesh::{Measure, Mesh};

/// The seconds that a body takes from its stored pose to the start of its animation.
const EASE: f32 = 0.5;
/// Edges sharper than this many degrees are shaded as edges.
const CREASE: f32 = 70.0;

#[derive(Debug)]
enum Motion {
    Still,
    /// The first animation of a file.
    Rigged(Rig),
    Walking(Figure),
}

/// A still or animated body, in metres. Making one needs no GPU.
#[derive(Debug)]
pub(crate) struct Body {
    mesh: Mesh,
    motion: Motion,
    pub(super) collider: BodyMesh,
    /// The mesh's vertices, followed by the copies that shade its sharp edges.
    pub(crate) creases: Creases,
    /// The mean offset of the vertices from the animation's last pose to its first. It is zero for
    /// one that stays on the spot.
    pub(super) loop_jump: Vec3,
}

impl Body {
    pub(crate) fn new(Model { mesh, rig, .. }: Model) -> Result<Self> {
        let rig = rig.filter(|rig| !rig.animations().is_empty());
        Self::moving(mesh, rig.map_or(Motion::Still, Motion::Rigged))
    }

    pub(super) fn walking(figure: Figure, mesh: Mesh) -> Result<Self> {
        Self::moving(mesh, Motion::Walking(figure))
    }

    fn moving(mesh: Mesh, motion: Motion) -> Result<Self> {
        let collider = BodyMesh::new(&mesh.positions, &mesh.indices, &BodyOptions::default())?;
        let topology = Topology::new(mesh.vertex_count(), &mesh.indices)?;
        let topology = topology.welded(Weld::exact(&mesh.positions)?)?;
        let creases = Creases::new(&topology, &mesh.positions, CREASE.to_radians())?;
        let mut body = Self { mesh, motion, collider, creases, loop_jump: Vec3::ZERO };
        let (start, end) = (body.posed(0.0, 1.0)?, body.posed(body.duration(), 1.0)?);
        let jumps = start.iter().zip(end).map(|(start, end)| start - end);
        body.loop_jump = jumps.sum::<Vec3>() / start.len() as f32;
        Ok(body)
    }

    /// The mesh in the pose that its file stores.
    pub(crate) fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// How many seconds before time zero the body starts to ease from its stored pose into its
    /// animation.
    pub(crate) fn lead_in(&self) -> f32 {
        if matches!(self.motion, Motion::Still) { 0.0 } else { EASE }
    }

    /// How fast the floor slides under a body that walks on the spot, in m/s.
    pub(super) fn pace(&self) -> f32 {
        if matches!(self.motion, Motion::Walking(_)) { Figure::SPEED } else { 0.0 }
    }

    /// The number of loops that the animation has completed by `time`, and the vertices at that
    /// time.
    #[expect(clippy::cast_possible_truncation, reason = "only its first moments matter")]
    pub(super) fn at(&self, time: f64) -> Result<(f32, Vec<Vec3>)> {
        let eased = (1.0 + time as f32 / EASE).clamp(0.0, 1.0);
        let amount = (eased * eased * (3.0 - 2.0 * eased)).min(1.0);
        let (loops, within) = self.loops(time);
        Ok((loops, self.posed(within, amount)?))
    }

    /// The number of loops that the animation has completed by `time`, and the seconds into the
    /// current one.
    #[expect(clippy::cast_possible_truncation, reason = "none is more than a loop, or a count")]
    pub(super) fn loops(&self, time: f64) -> (f32, f32) {
        let (time, duration) = (time.max(0.0), f64::from(self.duration()));
        match duration > 0.0 {
            true => (time.div_euclid(duration) as f32, time.rem_euclid(duration) as f32),
            false => (0.0, 0.0),
        }
    }

    pub(super) fn duration(&self) -> f32 {
        match &self.motion {
            Motion::Still => 0.0,
            Motion::Rigged(rig) => rig.animations()[0].duration(),
            Motion::Walking(_) => Figure::STRIDE,
        }
    }

    /// The vertices, `amount` of the way from the stored pose to the animation's at `time`.
    fn posed(&self, time: f32, amount: f32) -> Result<Vec<Vec3>> {
        let invalid = |error| Error::invalid("the body's animation", error);
        Ok(match &self.motion {
            Motion::Still => self.mesh.positions.clone(),
            Motion::Rigged(rig) => {
                rig.pose().animated(0, time, amount).map_err(invalid)?.positions()
            }
            Motion::Walking(figure) => figure.posed(time, amount),
        })
    }
}
