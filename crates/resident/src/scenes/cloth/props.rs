//! The solids that stand around the cloth.

use glam::{Mat4, Quat, Vec3};
use gpu_core::{Buffer, Gpu, Result};

use super::Subject;
use crate::mesh::icosphere;
use crate::scenes::shading::Geometry;

/// The rail's radii along x, y and z. It is deep enough to cover the pleats.
const RAIL_RADII: Vec3 = Vec3::new(0.03, 0.022, 0.075);

pub(super) struct Props {
    /// A unit sphere, whose positions are its normals too.
    ball: Buffer<f32>,
    indices: Buffer<u32>,
    /// The rail's positions: the same sphere, with its halves pulled apart into a capsule.
    rail: Option<Buffer<f32>>,
}

impl Props {
    pub(super) fn new(gpu: &Gpu, subject: &Subject) -> Result<Self> {
        let ball = icosphere(4);
        let upload =
            |points: &[Vec3]| Buffer::from_slice(gpu, "prop", bytemuck::cast_slice(points));
        let rail = subject.rail.map(|(middle, reach)| {
            let pulled =
                |point: &Vec3| middle + point * RAIL_RADII + Vec3::X * reach.copysign(point.x);
            upload(&ball.positions.iter().map(pulled).collect::<Vec<_>>())
        });
        Ok(Self {
            ball: upload(&ball.positions)?,
            indices: Buffer::from_slice(gpu, "prop", &ball.indices)?,
            rail: rail.transpose()?,
        })
    }

    pub(super) fn sphere(&self, (centre, radius): (Vec3, f32)) -> Geometry<'_> {
        let transform =
            Mat4::from_scale_rotation_translation(Vec3::splat(radius), Quat::IDENTITY, centre);
        Geometry { transform, ..Geometry::new(&self.ball, &self.ball, &self.indices) }
    }

    pub(super) fn rail(&self) -> Option<Geometry<'_>> {
        self.rail.as_ref().map(|rail| Geometry::new(rail, &self.ball, &self.indices))
    }
}
