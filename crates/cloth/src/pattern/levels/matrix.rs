//! A mesh's stiffness matrix on each level, and its largest eigenvalues, which limit the stable
//! stiffness.

use glam::{Vec2, Vec3, Vec4};

use crate::pattern::lists::Lists;
use crate::pattern::quantile;
use crate::pattern::triangles::{Triangles, next};

/// The least area of a triangle over the square of its longest side, so that slivers have springs.
pub(crate) const MIN_TRIANGLE_AREA: f32 = 0.02;
/// The cap on a spring's stiffness relative to the fabric's. The short side of a needle triangle
/// would exceed it.
pub(crate) const MAX_SPRING_STIFFNESS: f32 = 4.0;
/// Hinges soften where a triangle is thinner than all but this fraction of them.
const THIN_QUANTILE: f32 = 0.02;
/// The threshold is this much of that quantile, so that a uniform mesh has no soft hinges.
const THIN_MARGIN: f32 = 0.9;
/// The threshold is at least this fraction of the median height.
const MIN_THIN_PER_MEDIAN: f32 = 0.1;
/// Mass is added to a particle whose ω² is over twice this quantile of all the particles'.
const OUTLIER_QUANTILE: f32 = 0.9;
/// The steps of the power iteration, and a safety factor because it has not converged by then.
const ITERATIONS: u32 = 40;
const MARGIN: f32 = 1.06;

/// Upper bounds on the Hessians of stretching (x) and bending (y), as they act on one coordinate.
pub(in crate::pattern) struct Matrix(pub(super) Lists<(u32, Vec2)>);

/// A sparse row that is being added up.
struct Row {
    /// For each column, its sum and whether it has one.
    sums: Vec<(Vec2, bool)>,
    /// The first `count` are the columns with a sum, in the order that they got it.
    columns: Vec<u32>,
    count: usize,
}

impl Row {
    fn new(columns: u32) -> Self {
        let columns = columns as usize;
        Self { sums: vec![(Vec2::ZERO, false); columns], columns: vec![0; columns + 1], count: 0 }
    }

    /// Adds to the row, with no branch on whether a column is new, which a CPU could not predict.
    fn add(&mut self, entries: impl IntoIterator<Item = (u32, Vec2)>) {
        let mut count = self.count;
        for (column, value) in entries {
            let (sum, is_used) = &mut self.sums[column as usize];
            *sum += value;
            self.columns[count] = column;
            count += usize::from(!std::mem::replace(is_used, true));
        }
        self.count = count;
    }

    /// Yields the entries, and leaves the row empty once all are taken.
    fn drain(&mut self) -> impl Iterator<Item = (u32, Vec2)> {
        let columns = &self.columns[..std::mem::take(&mut self.count)];
        columns.iter().map(|&column| (column, std::mem::take(&mut self.sums[column as usize]).0))
    }
}

impl Matrix {
    /// The particles' matrix, for the forces in `solver/forces/triangles.wgsl`. Also returns the
    /// height below which a triangle counts as thin.
    pub(in crate::pattern) fn of_mesh(mesh: &Triangles<'_>) -> (Self, f32) {
        let firsts = (0..mesh.side_count()).step_by(3);
        let mut heights: Vec<_> =
            firsts.map(|side| min_height(mesh.points(mesh.corners_from(side)))).collect();
        let median = quantile(&mut heights, 0.5);
        let thin_height = (THIN_MARGIN * quantile(&mut heights, THIN_QUANTILE))
            .max(MIN_THIN_PER_MEDIAN * median)
            .max(1e-9);

        let (mut rows, mut row) = (Lists::empty(), Row::new(mesh.corners.count()));
        let gradient =
            |side| mesh.hinge(side).map(|hinge| bending(mesh.points(hinge), thin_height));
        let gradients: Vec<_> =
            (0..mesh.side_count()).map(|side| gradient(side).unwrap_or_default()).collect();
        for particle in 0..mesh.corners.count() {
            for &side in mesh.corners.of(particle) {
                let [_, after, before] = mesh.corners_from(side);
                let sides = [0, 1, 2].map(|steps| next(side, steps));
                let springs = springs(sides.map(|side| mesh.sides[side as usize].length));
                let entries =
                    [(particle, springs.x + springs.z), (after, -springs.x), (before, -springs.z)];
                row.add(entries.map(|(column, value)| (column, Vec2::X * value)));
                // On the triangle's three sides, the particle is the hinge's start, near corner and
                // end. A hinge that it starts or ends is visited from both its triangles, so counts
                // half each time.
                for (side, (role, share)) in sides.into_iter().zip([(0, 0.5), (2, 1.0), (1, 0.5)]) {
                    let Some(hinge) = mesh.hinge(side) else { continue };
                    let entries =
                        gradients[side as usize] * (share * gradients[side as usize][role]);
                    row.add(hinge.into_iter().zip(entries.to_array().map(|value| Vec2::Y * value)));
                }
            }
            rows.push(row.drain());
        }
        (Self(rows), thin_height)
    }

    /// Gershgorin's bound on the stiffness at each node.
    fn row_sums(&self) -> impl Iterator<Item = Vec2> {
        (0..self.0.count()).map(|node| self.0.of(node).iter().map(|entry| entry.1.abs()).sum())
    }

    /// Selective mass scaling: adds mass to the few particles that would otherwise set the
    /// stability limit of the whole mesh.
    pub(in crate::pattern) fn scale_outlier_masses(&self, areas: &mut [f32]) {
        let sums: Vec<_> = self.row_sums().collect();
        let limits = [0, 1].map(|kind| {
            let each = sums.iter().zip(&*areas).map(|(sum, area)| sum[kind] / area);
            2.0 * quantile(&mut each.filter(|&f| f > 0.0).collect::<Vec<_>>(), OUTLIER_QUANTILE)
        });
        let limits = Vec2::from(limits).max(Vec2::splat(f32::MIN_POSITIVE));
        for (area, sum) in areas.iter_mut().zip(sums) {
            *area = area.max((sum / limits).max_element());
        }
    }

    /// Gershgorin's bound on [`Level::max_eigenvalues`](super::Level::max_eigenvalues).
    pub(super) fn eigenvalue_bound(&self, areas: &[f32]) -> Vec2 {
        self.row_sums().zip(areas).map(|(sum, area)| sum / area).fold(Vec2::ZERO, Vec2::max)
    }

    /// A closer estimate than [`eigenvalue_bound`](Self::eigenvalue_bound), by power iteration.
    pub(super) fn max_eigenvalues(&self, areas: &[f32]) -> Vec2 {
        let noise = |node: u32| (node.wrapping_mul(0x9e37_79b9) >> 16) as f32 / 32768.0 - 1.0;
        let mut mode: Vec<_> = (0..self.0.count()).map(|node| Vec2::splat(noise(node))).collect();
        let mut growth = Vec2::ZERO;
        for _ in 0..ITERATIONS {
            let pushed = (0..).zip(areas).map(|(node, area)| {
                let row = self.0.of(node).iter();
                row.map(|&(other, value)| value * mode[other as usize]).sum::<Vec2>() / area
            });
            mode = pushed.collect();
            growth = mode.iter().fold(Vec2::ZERO, |most, value| most.max(value.abs()));
            let scale = growth.max(Vec2::splat(f32::MIN_POSITIVE));
            mode.iter_mut().for_each(|value| *value /= scale);
        }
        (MARGIN * growth).min(self.eigenvalue_bound(areas))
    }

    /// The Galerkin coarse matrix Pᵀ·self·P. `parents` are the rows of the prolongation P, and
    /// `children` its columns.
    pub(super) fn galerkin(
        &self,
        children: &Lists<(u32, f32)>,
        parents: &Lists<(u32, f32)>,
    ) -> Self {
        let (mut pushed, mut row) = (Row::new(self.0.count()), Row::new(children.count()));
        let mut rows = Lists::empty();
        for node in 0..children.count() {
            for &(child, weight) in children.of(node) {
                pushed.add(self.0.of(child).iter().map(|&(other, value)| (other, weight * value)));
            }
            for (child, value) in pushed.drain() {
                row.add(parents.of(child).iter().map(|&(other, weight)| (other, weight * value)));
            }
            rows.push(row.drain());
        }
        Self(rows)
    }
}

fn min_height([a, b, c]: [Vec3; 3]) -> f32 {
    let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    ((b - a).cross(c - a).length_squared() / longest.max(f32::MIN_POSITIVE)).sqrt()
}

/// The stiffness of a triangle's three springs, from the lengths of its sides.
fn springs(lengths: [f32; 3]) -> Vec3 {
    let lengths = Vec3::from(lengths);
    let half = lengths.element_sum() / 2.0;
    let area = (half * (half - lengths).element_product()).max(0.0).sqrt();
    let area = area.max(MIN_TRIANGLE_AREA * lengths.max_element().powi(2));
    (area / (lengths * lengths).max(Vec3::splat(1e-24))).min(Vec3::splat(MAX_SPRING_STIFFNESS))
}

/// The gradient of a hinge's dihedral angle at each corner, times the square root of its stiffness.
fn bending([start, end, near, far]: [Vec3; 4], thin_height: f32) -> Vec4 {
    let height = min_height([start, end, near]).min(min_height([start, end, far]));
    if height <= 1e-3 * thin_height {
        return Vec4::ZERO;
    }
    let (span, wings) = (end - start, [near - start, far - start]);
    let areas = Vec2::from(wings.map(|wing| span.cross(wing).length() / 2.0));
    let at_wings = -span.length() / (2.0 * areas);
    let at_end = -at_wings.dot(wings.map(|wing| wing.dot(span)).into()) / span.length_squared();
    let stiffness =
        span.length_squared() / areas.element_sum() * (height / thin_height).min(1.0).powi(3);
    Vec4::new(-at_wings.element_sum() - at_end, at_end, at_wings.x, at_wings.y) * stiffness.sqrt()
}
