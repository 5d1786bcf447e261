//! The parameters with which one object is projected by one camera.

use glam::{Mat4, Vec2, Vec3, Vec4};
use gpu_core::{Error, Result};

use crate::camera::pixels;
use crate::{Bounds, Camera, Object};

/// The projection is linearised at each splat's centre, but no farther outside the picture than this
/// share of its size, as in gsplat. Splats far off screen would otherwise be stretched across it.
pub(crate) const MARGIN: f32 = 0.15;

gpu_core::wgsl_struct! {
    pub(super) struct View {
        /// The rows of the matrix from the object's axes to the camera's.
        right: Vec4,
        down: Vec4,
        forward: Vec4,
        /// The camera's position in the object's axes, or an orthographic one's direction.
        eye: Vec3,
        dilation: f32,
        focal: Vec2,
        principal_point: Vec2,
        /// The limits of x / z and y / z that [`MARGIN`] sets.
        least_slope: Vec2,
        most_slope: Vec2,
        size: Vec2,
        near: f32,
        far: f32,
        is_antialiased: u32,
        /// A bin is `1 << bin_shift` pixels wide.
        bin_shift: u32,
        padding: Vec2,
    }
}

impl View {
    pub(super) fn new(camera: &Camera, object: &Object<'_>, bin_shift: u32) -> Result<Self> {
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
        let inverse = matrix.inverse();
        let eye = if camera.is_orthographic() { inverse.z_axis } else { inverse.w_axis };
        let eye = Some(eye.truncate()).filter(|eye| eye.is_finite());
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
            is_antialiased: antialiasing.is_on().into(),
            bin_shift,
            padding: Vec2::ZERO,
        })
    }
}

gpu_core::wgsl_struct! {
    /// An object's tint, opacity and clipping box.
    pub(super) struct Look {
        tint: Vec4,
        clip_min: Vec4,
        clip_max: Vec4,
    }
}

impl Look {
    /// `None` if the object has no tint, opacity or clipping box of its own.
    pub(super) fn new(&Object { tint, opacity, clip, .. }: &Object<'_>) -> Result<Option<Self>> {
        if !(tint.is_finite() && tint.min_element() >= 0.0) {
            let problem = format_args!("it is {tint}, but must be finite and not negative");
            return Err(Error::invalid("an object's tint", problem));
        }
        if !(0.0..=1.0).contains(&opacity) {
            let problem = format_args!("it is {opacity}, but must be from 0 to 1");
            return Err(Error::invalid("an object's opacity", problem));
        }
        let Bounds { min, max } = clip.unwrap_or(Bounds { min: Vec3::MIN, max: Vec3::MAX });
        if !min.cmple(max).all() {
            let problem = format_args!("its `min` {min} must not be above its `max` {max}");
            return Err(Error::invalid("an object's clipping box", problem));
        }
        // Shaders may not compare with infinity.
        let [clip_min, clip_max] =
            [min, max].map(|end| end.clamp(Vec3::MIN, Vec3::MAX).extend(0.0));
        let is_plain = tint == Vec3::ONE && opacity == 1.0 && clip.is_none();
        Ok((!is_plain).then(|| Self { tint: tint.extend(opacity), clip_min, clip_max }))
    }
}
