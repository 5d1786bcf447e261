//! Smooth surfaces through a stack of horizontal ellipses.

use glam::{Vec2, Vec3};

#[derive(Clone, Copy, Debug)]
pub(super) struct Ring {
    pub(super) centre: Vec3,
    /// Along x and z.
    pub(super) radii: Vec2,
}

impl Ring {
    /// The point at `angle` radians from the front, counter-clockwise from above.
    pub(super) fn at(self, angle: f32) -> Vec3 {
        self.centre + Vec3::new(self.radii.x * angle.sin(), 0.0, self.radii.y * angle.cos())
    }

    fn lerp(self, other: Self, amount: f32) -> Self {
        Self {
            centre: self.centre.lerp(other.centre, amount),
            radii: self.radii.lerp(other.radii, amount),
        }
    }
}

/// The rings from `[x, y, z, radius along x, radius along z]`, with their corners cut `cuts` times
/// by Chaikin's method. The first and the last stay as they are.
pub(super) fn rings(outline: &[[f32; 5]], cuts: u32) -> Vec<Ring> {
    let ring = |&[x, y, z, wide, deep]: &[f32; 5]| Ring {
        centre: Vec3::new(x, y, z),
        radii: Vec2::new(wide, deep),
    };
    (0..cuts).fold(outline.iter().map(ring).collect(), |rings: Vec<_>, _| {
        let mut cut: Vec<_> = rings
            .windows(2)
            .flat_map(|pair| [0.25, 0.75].map(|at| pair[0].lerp(pair[1], at)))
            .collect();
        let last = cut.len() - 1;
        (cut[0], cut[last]) = (rings[0], rings[rings.len() - 1]);
        cut
    })
}

/// `count` rings at equal distances down the side of `rings`, each with its distance from the last.
pub(super) fn spaced(rings: &[Ring], count: u32) -> Vec<(Ring, f32)> {
    let side = |ring: Ring| Vec2::new(ring.radii.element_sum() / 2.0, ring.centre.y);
    let steps: Vec<_> =
        rings.windows(2).map(|pair| side(pair[0]).distance(side(pair[1]))).collect();
    let length: f32 = steps.iter().sum();
    let ring = |row| {
        let distance = length * row as f32 / (count - 1) as f32;
        let (mut index, mut left) = (0, distance);
        while index + 1 < steps.len() && left > steps[index] {
            (index, left) = (index + 1, left - steps[index]);
        }
        (rings[index].lerp(rings[index + 1], left / steps[index]), length - distance)
    };
    (0..count).map(ring).collect()
}

/// The triangles of `rows` rows of `columns` vertices, which run down and counter-clockwise. They
/// face out. A `closed` row joins its last vertex to its first.
pub(super) fn triangles(columns: u32, rows: u32, closed: bool) -> impl Iterator<Item = u32> {
    let cells = (1..rows)
        .flat_map(move |row| (0..columns - u32::from(!closed)).map(move |column| (row, column)));
    cells.flat_map(move |(row, column)| {
        let [left, right] = [column, (column + 1) % columns];
        let [a, b, c, d] = [(row - 1, left), (row, left), (row, right), (row - 1, right)]
            .map(|(row, column)| row * columns + column);
        // Diagonals that all lean one way would twist a garment as it hangs.
        if (row + column) % 2 == 0 { [a, b, c, a, c, d] } else { [a, b, d, b, c, d] }
    })
}
