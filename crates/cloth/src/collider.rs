//! Solid shapes that push cloth and are not pushed back.

use std::fmt;

use glam::{Quat, Vec3, Vec4};

use crate::settings::{check_at_least, check_vector};
use crate::{Error, Result};

pub(crate) const CAPSULE: u32 = 0;
pub(crate) const PLANE: u32 = 1;
const CUBOID: u32 = 2;
/// A plane's bounding radius: beyond any coordinate, and with a finite square.
const PLANE_REACH: f32 = 1e15;
/// Bounding spheres grow by this fraction of their coordinates, to cover rounding.
const ROUNDING: f32 = 1e-6;

/// A simple solid in world space, for [`Garment::set_colliders`](crate::Garment::set_colliders), which
/// checks its values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collider {
    kind: u32,
    center: Vec3,
    radius: f32,
    /// Half of a capsule's axis, a plane's normal, or a box's rotation.
    orientation: Vec4,
    half_size: Vec3,
}

gpu_core::wgsl_struct! {
    /// A collider at the start and the end of a step. The `w` of a centre is the radius.
    pub(crate) struct Sweep {
        /// A sphere that bounds it throughout the step.
        bounds: Vec4,
        old_center: Vec4,
        center: Vec4,
        old_orientation: Vec4,
        orientation: Vec4,
        half_size: Vec3,
        kind: u32,
    }
}

impl Collider {
    const POINT: Self = Self {
        kind: CAPSULE,
        center: Vec3::ZERO,
        radius: 0.0,
        orientation: Vec4::ZERO,
        half_size: Vec3::ZERO,
    };

    /// A ball.
    pub fn sphere(center: Vec3, radius: f32) -> Self {
        Self { center, radius, ..Self::POINT }
    }

    /// Everything within `radius` of the segment from `a` to `b`.
    pub fn capsule(a: Vec3, b: Vec3, radius: f32) -> Self {
        Self { orientation: ((b - a) / 2.0).extend(0.0), ..Self::sphere(a.midpoint(b), radius) }
    }

    /// Everything behind the plane through `point`. `normal` points out, and may have any length.
    pub fn plane(point: Vec3, normal: Vec3) -> Self {
        Self {
            kind: PLANE,
            center: point,
            orientation: normal.normalize().extend(0.0),
            ..Self::POINT
        }
    }

    /// A box that reaches `half_size` from its centre along each of its own axes.
    pub fn cuboid(center: Vec3, rotation: Quat, half_size: Vec3) -> Self {
        let orientation = Vec4::from(rotation).normalize();
        Self { kind: CUBOID, center, orientation, half_size, ..Self::POINT }
    }

    /// Checks its values, as [`Garment::set_colliders`](crate::Garment::set_colliders) does.
    ///
    /// # Errors
    /// If a size is negative, a normal or a rotation is zero, or a value is not finite.
    pub fn check(&self) -> Result<()> {
        self.check_as(format_args!("a collider"))
    }

    pub(crate) fn check_as(&self, name: fmt::Arguments<'_>) -> Result<()> {
        check_vector(format_args!("the position of {name}"), self.center)?;
        check_at_least(format_args!("the radius of {name}"), self.radius, 0.0)?;
        for half in self.half_size.to_array() {
            check_at_least(format_args!("the half size of {name}"), half, 0.0)?;
        }
        let what = match self.kind {
            CAPSULE => {
                let axis = self.orientation.truncate();
                return check_vector(format_args!("the axis of {name}"), axis);
            }
            PLANE => "normal",
            _ => "rotation",
        };
        if !self.orientation.is_normalized() {
            let what = format_args!("the {what} of {name}");
            return Err(Error::invalid(what, "it must be finite and not zero"));
        }
        Ok(())
    }

    /// How far it can bulge through the edge between two particles that rest on it, `gap` apart.
    pub(crate) fn depth_between(&self, gap: f32) -> f32 {
        let half = gap / 2.0;
        match self.kind {
            PLANE => 0.0,
            CAPSULE if self.radius > half => half * half / (2.0 * self.radius),
            _ => half,
        }
    }

    /// How far it extends from its centre.
    fn reach(&self) -> f32 {
        match self.kind {
            CAPSULE => self.radius + self.orientation.length(),
            PLANE => PLANE_REACH,
            _ => self.half_size.length(),
        }
    }

    /// Its motion from `old` to `self`. A collider that is new, or has changed kind, does not move.
    pub(crate) fn sweep(&self, old: Option<&Self>) -> Sweep {
        let old = old.filter(|old| old.kind == self.kind).unwrap_or(self);
        let old_orientation = match self.kind {
            CUBOID if old.orientation.dot(self.orientation) < 0.0 => -old.orientation,
            // Interpolating between opposite normals would pass through zero.
            PLANE if old.orientation.dot(self.orientation) < 0.0 => self.orientation,
            _ => old.orientation,
        };
        let reach = self.reach().max(old.reach()) + self.center.distance(old.center) / 2.0;
        let rounding = ROUNDING * (reach + self.center.length());
        Sweep {
            bounds: self.center.midpoint(old.center).extend(reach + rounding),
            old_center: old.center.extend(old.radius),
            center: self.center.extend(self.radius),
            old_orientation,
            orientation: self.orientation,
            half_size: self.half_size,
            kind: self.kind,
        }
    }
}

/// A sphere around the bounds of all `sweeps`: its centre, then its radius.
pub(crate) fn bounds_of(sweeps: &[Sweep]) -> Vec4 {
    let centers = || sweeps.iter().map(|sweep| sweep.bounds.truncate());
    let center = centers().sum::<Vec3>() / sweeps.len().max(1) as f32;
    let reaches = centers().zip(sweeps).map(|(at, sweep)| at.distance(center) + sweep.bounds.w);
    let reach = reaches.fold(0.0, f32::max);
    center.extend(reach + ROUNDING * (reach + center.length()))
}
