//! One object as one camera sees it.

use glam::{Mat4, Vec2, Vec3, Vec4};
use gpu_core::{Error, Result};

use crate::camera::pixels;
use crate::{Camera, Object};

/// How far past each edge, as a share of the picture, the projection is linearised where a splat is.
const MARGIN: f32 = 0.15;

gpu_core::wgsl_struct! {
    pub(super) struct View {
        /// The rows of the matrix from the object's axes to the camera's.
        right: Vec4,
        down: Vec4,
        forward: Vec4,
        /// The camera's position in the object's axes.
        eye: Vec3,
        dilation: f32,
        focal: Vec2,
        principal_point: Vec2,
        least_slope: Vec2,
        most_slope: Vec2,
        size: Vec2,
        near: f32,
        far: f32,
        compensate: u32,
        bin_shift: u32,
        /// Where the object's splats start among those of the frame.
        pub(super) first: u32,
        padding: u32,
    }
}

impl View {
    pub(super) fn new(
        camera: &Camera,
        object: &Object<'_>,
        first: u32,
        bin_shift: u32,
    ) -> Result<Self> {
        if !object.transform.is_finite() {
            return Err(Error::invalid("an object's transform", "it must be finite"));
        }
        let antialiasing = object.scene.antialiasing();
        let dilation = antialiasing.dilation();
        if !(0.0..f32::INFINITY).contains(&dilation) {
            let problem = format_args!("it is {dilation}, but must be finite and not negative");
            return Err(Error::invalid("a scene's dilation", problem));
        }
        let matrix = camera.view() * Mat4::from(object.transform);
        // A transform that flattens the object has no inverse, and any direction will do.
        let eye = Some(matrix.inverse().w_axis.truncate()).filter(|eye| eye.is_finite());
        let (size, focal, principal_point) =
            (pixels(camera.size()), camera.focal(), camera.principal_point());
        Ok(Self {
            right: matrix.row(0),
            down: matrix.row(1),
            forward: matrix.row(2),
            eye: eye.unwrap_or(camera.position()),
            dilation,
            focal,
            principal_point,
            least_slope: (-MARGIN * size - principal_point) / focal,
            most_slope: ((1.0 + MARGIN) * size - principal_point) / focal,
            size,
            near: camera.near(),
            far: camera.far().min(f32::MAX),
            compensate: antialiasing.is_on().into(),
            bin_shift,
            first,
            padding: 0,
        })
    }
}
