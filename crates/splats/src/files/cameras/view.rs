//! One view, as every kind of cameras file gives it.

use glam::{DMat3, DVec2, DVec3};

use crate::Camera;
use crate::files::{FileError, Result};

/// How far R·Rᵀ may be from the identity: enough for a rotation typed with two decimals.
const ROTATION_TOLERANCE: f64 = 0.03;

/// A camera's intrinsics, in pixels.
#[derive(Clone, Copy)]
pub(super) struct Lens {
    pub(super) size: [u32; 2],
    pub(super) focal: DVec2,
    /// The picture's centre, if `None`.
    pub(super) principal_point: Option<DVec2>,
    pub(super) is_distorted: bool,
}

pub(super) struct View {
    pub(super) name: String,
    pub(super) lens: Lens,
    pub(super) position: DVec3,
    /// The camera's right, down and forward in the world.
    pub(super) rotation: DMat3,
}

impl View {
    pub(super) fn camera(&self) -> Result<Camera> {
        let Self { lens, position, rotation, .. } = *self;
        let is_orthonormal =
            (rotation * rotation.transpose()).abs_diff_eq(DMat3::IDENTITY, ROTATION_TOLERANCE);
        if !is_orthonormal || rotation.determinant() < 0.0 {
            return Err(FileError::invalid("its rotation scales, shears or mirrors"));
        }
        let mut camera =
            Camera::new(lens.size, lens.focal.as_vec2(), position.as_vec3(), rotation.as_mat3());
        if let Some(point) = lens.principal_point {
            camera = camera.with_principal_point(point.as_vec2());
        }
        camera.check().map_err(FileError::invalid)?;
        Ok(camera)
    }
}
