//! Encodings that several formats share.

use glam::{DVec3, Quat, Vec3, Vec4};

/// The spherical harmonic of band 0.
pub(super) const SH_C0: f32 = 0.282_094_8;

/// What Mip-Splatting dilates by, assumed where a file says only that it is antialiased.
pub(super) const USUAL_DILATION: f32 = 0.1;

pub(super) fn color_from_dc(dc: Vec3) -> Vec3 {
    0.5 + SH_C0 * dc
}

/// The origin for a scene around `point`: zero, or `point` rounded if it is too far out for `f32`.
pub(super) fn origin_near(point: DVec3) -> DVec3 {
    let is_far = point.is_finite() && point.abs().max_element() >= crate::Scene::FAR_ORIGIN;
    if is_far { point.round() } else { DVec3::ZERO }
}

/// Infinite logits give exactly 0 and 1.
pub(super) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// A logarithm that is not finite gives NaN, so that the splat is dropped. `exp` would hide −∞.
pub(super) fn scale_from_log(log: Vec3) -> Vec3 {
    if log.is_finite() { log.exp() } else { Vec3::NAN }
}

/// Normalises as trainers do: zero length gives the identity. Infinities and NaN are kept.
pub(super) fn unit_quat(xyzw: [f32; 4]) -> Quat {
    let quat = Vec4::from(xyzw);
    Quat::from_vec4(if quat.is_finite() { quat.normalize_or(Vec4::W) } else { quat })
}

pub(super) fn quat_from_wxyz([w, x, y, z]: [f32; 4]) -> Quat {
    unit_quat([x, y, z, w])
}

/// Decodes a "smallest three" quaternion, whose positive component at index `omitted` was left out.
pub(super) fn with_omitted(others: Vec3, omitted: usize) -> [f32; 4] {
    let mut all = others.extend((1.0 - others.length_squared()).max(0.0).sqrt()).to_array();
    all[omitted..].rotate_right(1);
    all
}

pub(super) fn bytes_to_vec3(bytes: &[u8]) -> Vec3 {
    Vec3::new(bytes[0].into(), bytes[1].into(), bytes[2].into())
}

/// The `N` bytes at `offset`, which the caller has checked are there.
#[inline]
pub(super) fn array_at<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    *bytes[offset..].first_chunk().expect("lengths are checked before decoding")
}

/// The degree that has `count` coefficients above band 0.
pub(super) fn sh_degree_of(count: usize) -> Option<u32> {
    (0..=crate::Scene::MAX_SH_DEGREE).find(|&degree| crate::scene::sh_count(degree) == count)
}
