//! One rectangle of cloth, built as a sheet or as a mesh, which run different kernels.

use cloth::glam::{Affine3A, Quat, UVec2, Vec2, Vec3};
use cloth::{Pattern, PatternOptions, Result};

/// How a rectangle is built. Its vertices are numbered as a sheet's in all three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// By `Pattern::sheet`.
    Sheet,
    /// As a mesh of the sheet's triangles.
    Mesh,
    /// As a mesh whose inner vertices are moved at random by up to 0.3 of a cell each way, with
    /// each cell cut along its shorter diagonal.
    Irregular,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Sheet, Self::Mesh, Self::Irregular];

    /// A rectangle of `[columns, rows]` particles.
    ///
    /// # Errors
    /// As `Pattern::sheet`.
    pub fn rectangle(
        self,
        particles: [u32; 2],
        size: Vec2,
        options: &PatternOptions,
    ) -> Result<Pattern> {
        if self == Self::Sheet {
            return Pattern::sheet(particles, size, options);
        }
        let sheet = Pattern::sheet(particles, size, &PatternOptions::default())?;
        let mut positions: Vec<_> = sheet.positions().collect();
        let mut indices = sheet.indices().to_vec();
        if self == Self::Irregular {
            let cells = UVec2::from(particles) - 1;
            for (vertex, position) in (0..).zip(&mut positions) {
                let place = UVec2::new(vertex % particles[0], vertex / particles[0]);
                // The first two rows stay straight, since scenes pin them.
                if place.x > 0 && place.y > 1 && place.cmplt(cells).all() {
                    let shift = Vec2::new(noise(2 * vertex), noise(2 * vertex + 1));
                    *position += (0.3 * shift * size / cells.as_vec2()).extend(0.0);
                }
            }
            for cell in indices.as_chunks_mut().0 {
                let [a, b, c, _, _, d] = *cell;
                let length =
                    |from: u32, to: u32| positions[from as usize].distance(positions[to as usize]);
                if length(a, d) < length(b, c) {
                    *cell = [a, b, d, a, d, c];
                }
            }
        }
        Pattern::mesh(&positions, &indices, options)
    }
}

/// From −1 to 1.
fn noise(seed: u32) -> f32 {
    let mix = |bits: u32| (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    (mix(mix(mix(seed))) >> 8) as f32 / (1 << 23) as f32 - 1.0
}

/// Lays a rectangle level at `height`, facing up, with its rows running along +z.
pub fn level(height: f32) -> Affine3A {
    let turn = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    Affine3A::from_rotation_translation(turn, Vec3::Y * height)
}
