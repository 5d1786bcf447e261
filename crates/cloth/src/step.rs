//! The caller's buffers that a step reads and writes.

use glam::Mat4;
use gpu_core::{Buffer, Gpu, check_limit, check_range, wgpu};
use mesh_normals::Normals;

use crate::{Attribute, BodyId, Error, Garment, GarmentId, Result};

/// An animated shape in the space of a garment or a body, read on the GPU. A body takes that shape.
/// A garment's pinned vertices follow it, those with a maximum distance stay near it, and a garment
/// that is new or was reset starts in it.
///
/// Poses that share a buffer share a dispatch. A garment or a body with no pose in a step keeps its
/// last one. For a pose in world space, leave the transform as the identity.
#[derive(Clone, Copy, Debug)]
pub struct Pose<'a>(Source<'a>);

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Vertices(Attribute<'a>),
    Joints(&'a Buffer<Mat4>, u32),
}

/// A checked pose: its buffer, the offset in floats, and the stride of vertices or 0 for joints.
pub(crate) type BoundPose = (Buffer<f32>, [u32; 2]);

impl<'a> Pose<'a> {
    /// A position, three floats, for every vertex of the pattern or of the body's mesh.
    pub fn vertices(positions: Attribute<'a>) -> Self {
        Self(Source::Vertices(positions))
    }

    /// Skins a pattern by its [`skin`](crate::PatternOptions::skin), or a body by
    /// [its own](crate::BodyOptions::skin). Joint 0 is element `first` of `matrices`, each of which
    /// already includes its inverse bind matrix.
    pub fn joints(matrices: &'a Buffer<Mat4>, first: u32) -> Self {
        Self(Source::Joints(matrices, first))
    }

    pub(crate) fn bind(&self, gpu: &Gpu, garment: &Garment) -> Result<BoundPose> {
        match self.0 {
            Source::Vertices(positions) => {
                positions.as_floats(gpu, "the pose", 3, garment.pattern.vertex_count())
            }
            Source::Joints(matrices, first) => {
                let joints = garment.pattern.0.joints;
                if joints == 0 {
                    let problem = "it has no skin; give it one with `PatternOptions::skin` or `BodyOptions::skin`";
                    return Err(Error::invalid("a garment or body posed by joints", problem));
                }
                matrices.check_use(gpu, wgpu::BufferUsages::STORAGE)?;
                let range = u64::from(first)..u64::from(first) + u64::from(joints);
                check_range(matrices, range, matrices.capacity())?;
                // The cast fails unless every float has a 32-bit index.
                Ok((matrices.cast()?, [16 * first, 0]))
            }
        }
    }
}

/// What [`Cloth::step_with`](crate::Cloth::step_with) does beyond a plain step.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct StepOptions<'a> {
    pub(crate) poses: &'a [(GarmentId, Pose<'a>)],
    pub(crate) body_poses: &'a [(BodyId, Pose<'a>)],
    pub(crate) positions: Option<Attribute<'a>>,
    pub(crate) normals: Option<Attribute<'a>>,
    pub(crate) skip_normals: bool,
}

impl<'a> StepOptions<'a> {
    /// Gives garments the poses that they reach at the end of the step.
    pub fn poses(self, poses: &'a [(GarmentId, Pose<'a>)]) -> Self {
        Self { poses, ..self }
    }

    /// Gives bodies the poses that they reach at the end of the step.
    pub fn body_poses(self, body_poses: &'a [(BodyId, Pose<'a>)]) -> Self {
        Self { body_poses, ..self }
    }

    /// Writes the positions of all the garments here, instead of into the cloth's own buffer.
    pub fn positions(self, positions: Attribute<'a>) -> Self {
        Self { positions: Some(positions), ..self }
    }

    /// Writes the normals here, instead of into the cloth's own buffer. It may be the buffer that
    /// has the positions.
    pub fn normals(self, normals: Attribute<'a>) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Leaves the normals out. The motion does not depend on them.
    pub fn skip_normals(self, skip_normals: bool) -> Self {
        Self { skip_normals, ..self }
    }

    /// Fails if writing the outputs would, so that a step can refuse before it records anything.
    pub(crate) fn check_outputs(&self, gpu: &Gpu, vertices: u32) -> Result<()> {
        for (name, output) in [("positions", self.positions), ("normals", self.normals)] {
            let Some(output) = output else { continue };
            let (buffer, _) = output.as_floats(gpu, name, 3, vertices)?;
            let (what, most) =
                (format_args!("the buffer for the {name}"), Buffer::<f32>::max_capacity(gpu));
            check_limit(
                what,
                buffer.byte_len(),
                "max_storage_buffer_binding_size",
                4 * u64::from(most),
            )?;
        }
        match (self.positions, self.normals.filter(|_| !self.skip_normals)) {
            (Some(positions), Some(normals)) => Normals::check(gpu, vertices, positions, normals),
            _ => Ok(()),
        }
    }
}
