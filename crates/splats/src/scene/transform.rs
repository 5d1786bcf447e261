//! Baking a transform into a scene.

use glam::{Affine3A, DMat3, DQuat, DVec3, Mat3};

use super::harmonics::ShRotation;
use super::{Axes, Scene};

impl Scene {
    /// From this far out, where `f32` steps by a thousandth, a scene is given an origin of its own.
    pub(crate) const FAR_ORIGIN: f64 = 8192.0;

    /// Moves every splat by `transform`, which may stretch, shear or mirror. View-dependent colour
    /// turns with it, and any [origin](Self::origin) moves. [`Self::axes`] stays as it is.
    ///
    /// To place a scene for drawing, give its object a transform instead: that costs nothing.
    pub fn transform(&mut self, transform: Affine3A) {
        if self.origin == DVec3::ZERO {
            return self.transform_splats(transform);
        }
        self.transform_splats(Affine3A::from_mat3(transform.matrix3.into()));
        self.move_origin(transform.as_daffine3().transform_point3(self.origin));
    }

    /// Moves the scene without losing precision: one that ends up far from zero gets an
    /// [origin](Self::origin), and one that comes back loses it.
    pub fn translate(&mut self, offset: DVec3) {
        self.move_origin(self.origin + offset);
    }

    /// Rewrites the scene in other axes, so that it looks the same. [`Self::set_axes`] only
    /// relabels it.
    pub fn convert_axes(&mut self, axes: Axes) {
        self.transform(Affine3A::from_mat3(self.axes.to(axes)));
        self.axes = axes;
    }

    fn move_origin(&mut self, origin: DVec3) {
        let is_far = origin.abs().max_element() >= Self::FAR_ORIGIN;
        self.origin = if is_far { origin } else { DVec3::ZERO };
        if self.origin != origin {
            for splat in &mut self.splats {
                splat.center = (splat.center.as_dvec3() + origin).as_vec3();
            }
        }
    }

    fn transform_splats(&mut self, transform: Affine3A) {
        if transform == Affine3A::IDENTITY {
            return;
        }
        let linear = Mat3::from(transform.matrix3).as_dmat3();
        let (turn, zoom) = (orthogonal_part(linear), linear.determinant().cbrt());
        let sh_rotation = ShRotation::new(turn);
        // Most transforms only rotate and scale uniformly, and then no splat needs an
        // eigendecomposition.
        let keeps_shapes = zoom > 0.0 && linear.abs_diff_eq(zoom * turn, 1e-6 * zoom);
        let rigid = keeps_shapes.then(|| DQuat::from_mat3(&turn));
        self.edit_in_parallel(0..self.len(), |_, splat, sh| {
            let (rotation, scale) = (splat.rotation.as_dquat().normalize(), splat.scale.as_dvec3());
            let (rotation, scale) = match rigid {
                Some(turn) => (turn * rotation, zoom * scale.abs()),
                None => principal_axes(
                    linear * DMat3::from_quat(rotation) * DMat3::from_diagonal(scale),
                ),
            };
            splat.center = transform.transform_point3(splat.center);
            (splat.rotation, splat.scale) = (rotation.as_quat(), scale.as_vec3());
            sh_rotation.apply(sh);
            true
        });
    }
}

/// The orthogonal factor of the polar decomposition, by Newton's iteration.
fn orthogonal_part(matrix: DMat3) -> DMat3 {
    if !matrix.determinant().is_normal() {
        return DMat3::IDENTITY;
    }
    (0..12).fold(matrix, |matrix, _| {
        let matrix = matrix / matrix.determinant().abs().cbrt();
        (matrix + matrix.inverse().transpose()) / 2.0
    })
}

/// The rotation and scales of the Gaussian whose covariance is `shape · shapeᵀ`.
///
/// Turning a pair of columns in their own plane keeps that product, so they are turned until all
/// are perpendicular (one-sided Jacobi).
pub(super) fn principal_axes(shape: DMat3) -> (DQuat, DVec3) {
    let mut columns = [shape.x_axis, shape.y_axis, shape.z_axis];
    for (i, j) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(18) {
        let (a, b) = (columns[i], columns[j]);
        let (aa, ab, bb) = (a.dot(a), a.dot(b), b.dot(b));
        if ab * ab > 1e-12 * aa * bb {
            // The cotangent of twice the angle gives the tangent of the angle.
            let cot = (aa - bb) / (2.0 * ab);
            let tan = cot.signum() / (cot.abs() + (1.0 + cot * cot).sqrt());
            let cos = (1.0 + tan * tan).sqrt().recip();
            (columns[i], columns[j]) = (cos * (a + tan * b), cos * (b - tan * a));
        }
    }
    // The frame is built from the longest column on, since a flat splat's shortest is zero.
    let scale = DVec3::from(columns.map(DVec3::length));
    let mut order = [0, 1, 2];
    order.sort_by(|&i, &j| scale[j].total_cmp(&scale[i]));
    let [long, middle, short] = order;
    let first = columns[long].normalize_or(DVec3::X);
    let second = columns[middle].reject_from_normalized(first).try_normalize();
    columns[long] = first;
    columns[middle] = second.unwrap_or_else(|| first.any_orthonormal_vector());
    columns[short] = columns[(short + 1) % 3].cross(columns[(short + 2) % 3]);
    let [x, y, z] = columns;
    (DQuat::from_rotation_axes(x, y, z).normalize(), scale)
}
