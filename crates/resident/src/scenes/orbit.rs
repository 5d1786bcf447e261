//! A camera that circles a point, with y up.

use glam::{Mat4, Quat, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Orbit {
    pub(crate) target: Vec3,
    pub(crate) distance: f32,
    /// Radians about y. At zero the eye is on the target's +z side.
    pub(crate) yaw: f32,
    /// Radians above the horizon.
    pub(crate) pitch: f32,
}

impl Orbit {
    /// The vertical field of view, in radians.
    pub(crate) const FOV: f32 = 0.7;

    /// A three-quarter view that just holds a sphere.
    pub(crate) fn framing(center: Vec3, radius: f32) -> Self {
        let radius = if radius.is_normal() { radius } else { 1.0 };
        Self { target: center, distance: radius / (Self::FOV / 2.0).sin(), yaw: 0.5, pitch: 0.25 }
    }

    /// The radius of the sphere around the target that just fills the view's height.
    pub(crate) fn radius(&self) -> f32 {
        self.distance * (Self::FOV / 2.0).sin()
    }

    /// Moves back if needed, so that a subject `width` times as wide as high fits a picture of this
    /// aspect ratio.
    pub(crate) fn fitted(self, width: f32, aspect: f32) -> Self {
        Self { distance: self.distance * (width / aspect).max(1.0), ..self }
    }

    /// An upright camera at `eye` that looks along the unit vector `forward`, and circles a point
    /// as far away as this one's target.
    pub(crate) fn looking_from(&self, eye: Vec3, forward: Vec3) -> Self {
        let distance = eye.distance(self.target).max(self.distance / 10.0);
        let (yaw, pitch) =
            (f32::atan2(-forward.x, -forward.z), (-forward.y).clamp(-1.0, 1.0).asin());
        Self { target: eye + forward * distance, distance, yaw, pitch }
    }

    /// Takes the camera's axes (x right, y up, z backwards) to the world's.
    pub(crate) fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }

    pub(crate) fn eye(&self) -> Vec3 {
        self.target + self.rotation() * Vec3::Z * self.distance
    }

    pub(crate) fn view(&self) -> Mat4 {
        Mat4::from_quat(self.rotation().inverse()) * Mat4::from_translation(-self.eye())
    }

    /// Depth runs from 0 at the near plane to 1 at the far one. Both follow the distance, so the
    /// scene's units do not matter.
    pub(crate) fn projection(&self, aspect: f32) -> Mat4 {
        let (near, far) = (self.distance / 50.0, self.distance * 200.0);
        glam::camera::rh::proj::directx::perspective(Self::FOV, aspect, near, far)
    }
}

#[test]
fn an_orbit_can_take_any_upright_pose() {
    let (eye, forward) = (Vec3::new(1.0, 2.0, -3.0), Vec3::new(0.48, -0.6, 0.64));
    let orbit = Orbit::framing(Vec3::ZERO, 1.0).looking_from(eye, forward);
    assert!(orbit.eye().abs_diff_eq(eye, 1e-5));
    assert!(orbit.view().transform_vector3(forward).abs_diff_eq(Vec3::NEG_Z, 1e-5));
}
