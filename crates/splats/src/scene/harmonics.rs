//! Rotating spherical harmonics.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec3, Vec3};

use super::{Scene, sh_count};

const COUNT: usize = sh_count(Scene::MAX_SH_DEGREE);

/// The block-diagonal matrix that rotates the coefficients of bands 1 to 4.
pub(super) struct ShRotation {
    matrix: [[f32; COUNT]; COUNT],
    /// Half turns about an axis, which is how files' axes mostly differ, only change signs.
    is_diagonal: bool,
}

impl ShRotation {
    /// Projects each turned basis function onto the basis. `turn` is orthogonal, and may mirror.
    ///
    /// The integrands have degree 8 at most, for which five Gauss-Legendre heights and nine
    /// azimuths are exact.
    pub(super) fn new(turn: DMat3) -> Self {
        const AZIMUTHS: u8 = 9;
        const HEIGHTS_AND_WEIGHTS: [(f64, f64); 5] = [
            (-0.906_179_845_938_664, 0.236_926_885_056_189),
            (-0.538_469_310_105_683, 0.478_628_670_499_366),
            (0.0, 0.568_888_888_888_889),
            (0.538_469_310_105_683, 0.478_628_670_499_366),
            (0.906_179_845_938_664, 0.236_926_885_056_189),
        ];
        let mut matrix = [[0.0; COUNT]; COUNT];
        for (z, weight) in HEIGHTS_AND_WEIGHTS {
            for step in 0..AZIMUTHS {
                let slice = TAU / f64::from(AZIMUTHS);
                let around = glam::DVec2::from_angle(slice * f64::from(step));
                let direction = (around * (1.0 - z * z).sqrt()).extend(z);
                let before = basis(turn.transpose() * direction);
                for (row, after) in matrix.iter_mut().zip(basis(direction)) {
                    for (entry, before) in row.iter_mut().zip(before) {
                        *entry += weight * slice * after * before;
                    }
                }
            }
        }
        #[expect(clippy::cast_possible_truncation, reason = "coefficients are f32")]
        let matrix = matrix.map(|row| row.map(|entry| entry as f32));
        let is_diagonal =
            (0..COUNT).all(|i| (0..COUNT).all(|j| i == j || matrix[i][j].abs() < 1e-9));
        Self { matrix, is_diagonal }
    }

    /// Rotates the coefficients of one splat.
    pub(super) fn apply(&self, sh: &mut [Vec3]) {
        if self.is_diagonal {
            return (0..sh.len()).for_each(|index| sh[index] *= self.matrix[index][index]);
        }
        let mut before = [Vec3::ZERO; COUNT];
        before[..sh.len()].copy_from_slice(sh);
        for (index, coefficient) in sh.iter_mut().enumerate() {
            let degree = (index + 1).isqrt();
            let band = degree * degree - 1..degree * (degree + 2);
            *coefficient = band.map(|other| self.matrix[index][other] * before[other]).sum();
        }
    }
}

/// The real basis above band 0, with the Condon-Shortley signs that trainers use.
fn basis(DVec3 { x, y, z }: DVec3) -> [f64; COUNT] {
    let (xx, yy, zz) = (x * x, y * y, z * z);
    // Each is a polynomial and the square of its normalising factor, times π.
    [
        (-y, 3.0 / 4.0),
        (z, 3.0 / 4.0),
        (-x, 3.0 / 4.0),
        (x * y, 15.0 / 4.0),
        (-y * z, 15.0 / 4.0),
        (3.0 * zz - 1.0, 5.0 / 16.0),
        (-x * z, 15.0 / 4.0),
        (xx - yy, 15.0 / 16.0),
        (-y * (3.0 * xx - yy), 35.0 / 32.0),
        (x * y * z, 105.0 / 4.0),
        (-y * (5.0 * zz - 1.0), 21.0 / 32.0),
        (z * (5.0 * zz - 3.0), 7.0 / 16.0),
        (-x * (5.0 * zz - 1.0), 21.0 / 32.0),
        (z * (xx - yy), 105.0 / 16.0),
        (-x * (xx - 3.0 * yy), 35.0 / 32.0),
        (x * y * (xx - yy), 315.0 / 16.0),
        (-y * z * (3.0 * xx - yy), 315.0 / 32.0),
        (x * y * (7.0 * zz - 1.0), 45.0 / 16.0),
        (-y * z * (7.0 * zz - 3.0), 45.0 / 32.0),
        (zz * (35.0 * zz - 30.0) + 3.0, 9.0 / 256.0),
        (-x * z * (7.0 * zz - 3.0), 45.0 / 32.0),
        ((xx - yy) * (7.0 * zz - 1.0), 45.0 / 64.0),
        (-x * z * (xx - 3.0 * yy), 315.0 / 32.0),
        (xx * (xx - 6.0 * yy) + yy * yy, 315.0 / 256.0),
    ]
    .map(|(polynomial, factor): (f64, f64)| polynomial * (factor / PI).sqrt())
}
