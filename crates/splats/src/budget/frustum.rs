//! A camera's frustum in one object's axes, for culling the object and sizing its leaves on screen.

use glam::{Mat4, Vec2, Vec3, Vec4};

use crate::camera::pixels;
use crate::project::MARGIN;
use crate::{Bounds, Camera, Object};

/// The margin is at least this many standard deviations of the screen-space filter.
const FILTER_SIGMAS: f32 = 4.0;

gpu_core::wgsl_struct! {
    pub(super) struct Frustum {
        /// Left, right, top, bottom, near and far, in the object's axes. Normals point inwards.
        planes: [Vec4; 6],
        /// From the object's axes to the camera's.
        matrix: Mat4,
        focal: Vec2,
        principal_point: Vec2,
        size: Vec2,
        /// The most that the matrix stretches any of the object's axes.
        scale: f32,
        orthographic: u32,
    }
}

impl Frustum {
    pub(super) fn new(camera: &Camera, object: &Object<'_>) -> Self {
        let matrix = camera.view() * Mat4::from(object.transform);
        let (size, focal, principal_point) =
            (pixels(camera.size()), camera.focal(), camera.principal_point());
        let blur = FILTER_SIGMAS * object.scene.antialiasing().dilation().sqrt();
        // Projection clamps its Jacobian at this margin, so a splat whose bounds lie outside it cannot
        // reach a pixel.
        let margin = (MARGIN * size).max(Vec2::splat(blur));
        let least = (-margin - principal_point) / focal;
        let most = (size + margin - principal_point) / focal;
        let [right, down, forward] = [0, 1, 2].map(|row| matrix.row(row));
        let distance = if camera.is_orthographic() { Vec4::W } else { forward };
        let far = camera.far();
        let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
        Self {
            planes: [
                right - least.x * distance,
                most.x * distance - right,
                down - least.y * distance,
                most.y * distance - down,
                forward - camera.near() * Vec4::W,
                if far.is_finite() { far * Vec4::W - forward } else { Vec4::W },
            ],
            matrix,
            focal,
            principal_point,
            size,
            scale: Vec3::from(axes.map(Vec4::length)).max_element(),
            orthographic: camera.is_orthographic().into(),
        }
    }

    /// Whether `bounds` lies wholly outside one plane. NaN gives false, so nothing is lost to it.
    pub(super) fn excludes(&self, bounds: Bounds) -> bool {
        let (middle, half_size) = (bounds.center().extend(1.0), bounds.half_size());
        self.planes.iter().any(|plane| plane.dot(middle) < -plane.truncate().abs().dot(half_size))
    }
}
