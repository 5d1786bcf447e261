//! One splat.

use glam::{Mat3, Quat, Vec3, Vec3Swizzles, Vec4};

/// One Gaussian, without its view-dependent colour.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Zeroable)]
pub struct Splat {
    /// The mean.
    pub center: Vec3,
    /// Standard deviations along the splat's own axes. Linear, not logarithms.
    pub scale: Vec3,
    /// A unit quaternion from the splat's axes to the scene's.
    pub rotation: Quat,
    /// The sRGB-encoded base colour, `0.5 + 0.2821 · dc`. In trained scenes it can be below 0 or
    /// over 1.
    pub color: Vec3,
    /// Opacity at the centre. Linear, not a logit. Merged level-of-detail splats can exceed 1.
    pub opacity: f32,
}

impl Splat {
    /// An opaque round splat whose standard deviation is `radius`.
    pub fn round(center: Vec3, radius: f32, color: Vec3) -> Self {
        Self { center, scale: Vec3::splat(radius), rotation: Quat::IDENTITY, color, opacity: 1.0 }
    }

    /// The covariance matrix, in the scene's axes.
    pub fn covariance(&self) -> Mat3 {
        let axes = Mat3::from_quat(self.rotation) * Mat3::from_diagonal(self.scale);
        axes * axes.transpose()
    }

    /// The rotation as renderers take it, whatever its length.
    pub(crate) fn unit_rotation(&self) -> Quat {
        Quat::from_vec4(Vec4::from(self.rotation).normalize_or(Vec4::W))
    }

    /// The standard deviation along its longest axis.
    pub(crate) fn size(&self) -> f32 {
        self.scale.abs().max_element()
    }

    /// How much of a picture it covers: the root of the summed squares of its three cross-sections,
    /// over π.
    pub(crate) fn area(&self) -> f32 {
        (self.scale * self.scale.yzx()).length()
    }

    /// Whether no field is infinite or NaN.
    pub fn is_finite(&self) -> bool {
        self.center.is_finite()
            && self.scale.is_finite()
            && self.rotation.is_finite()
            && self.color.is_finite()
            && self.opacity.is_finite()
    }
}
