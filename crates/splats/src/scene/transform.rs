//! Baking a transform into a scene.

use glam::{Affine3A, DMat3, DQuat, DVec3, Mat3};

use super::Scene;
use super::harmonics::ShRotation;

impl Scene {
    /// Moves every splat by `transform`, which may stretch, shear or mirror. View-dependent colour
    /// turns with it. [`Self::axes`] stays as it is.
    ///
    /// To place a scene for drawing, give its object a transform instead: that costs nothing.
    pub fn transform(&mut self, transform: Affine3A) {
        if transform == Affine3A::IDENTITY {
            return;
        }
        let linear = Mat3::from(transform.matrix3).as_dmat3();
        let sh_rotation = ShRotation::new(orthogonal_part(linear));
        self.edit_in_parallel(0..self.len(), |_, splat, sh| {
            let shape = DMat3::from_quat(splat.rotation.as_dquat().normalize())
                * DMat3::from_diagonal(splat.scale.as_dvec3());
            let (rotation, scale) = principal_axes(linear * shape);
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
fn principal_axes(shape: DMat3) -> (DQuat, DVec3) {
    let mut columns = [shape.x_axis, shape.y_axis, shape.z_axis];
    for (i, j) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(18) {
        let (a, b) = (columns[i], columns[j]);
        let (aa, ab, bb) = (a.dot(a), a.dot(b), b.dot(b));
        if ab * ab > 1e-12 * aa * bb {
            let (sin, cos) = ((2.0 * ab / (aa - bb)).atan() / 2.0).sin_cos();
            (columns[i], columns[j]) = (cos * a + sin * b, cos * b - sin * a);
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
