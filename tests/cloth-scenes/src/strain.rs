//! How far edges are from their lengths at rest.

use cloth::Pattern;
use cloth::glam::Vec3;
use rayon::prelude::*;

/// Strains are counted in steps of this, up to 100%.
const STEP: f32 = 1e-4;
const STEPS: usize = 10_000;

/// A histogram of the absolute strains of a pattern's edges, over any number of frames.
#[derive(Clone, Debug)]
pub struct Strain {
    edges: Vec<([usize; 2], f32)>,
    counts: Vec<u64>,
    sum: f64,
    largest: f32,
}

impl Strain {
    /// Measures all the edges.
    pub fn of_edges(pattern: &Pattern) -> Self {
        Self::of(pattern, |_| true)
    }

    /// Measures the rows and columns of a sheet, whose diagonals are meant to give.
    pub fn of_threads(pattern: &Pattern) -> Self {
        Self::of(pattern, |span| span.x == 0.0 || span.y == 0.0)
    }

    fn of(pattern: &Pattern, keep: impl Fn(Vec3) -> bool) -> Self {
        Self::of_mesh(&pattern.positions().collect::<Vec<_>>(), pattern.indices(), keep)
    }

    /// Measures the edges whose vectors at `rest` pass `keep`.
    pub(crate) fn of_mesh(rest: &[Vec3], indices: &[u32], keep: impl Fn(Vec3) -> bool) -> Self {
        let span = |[a, b]: [usize; 2]| rest[a] - rest[b];
        let edges = edges(indices).into_iter().map(|edge| edge.map(|end| end as usize));
        let edges = edges.filter(|&edge| span(edge) != Vec3::ZERO && keep(span(edge)));
        let edges = edges.map(|edge| (edge, span(edge).length())).collect();
        Self { edges, counts: vec![0; STEPS + 1], sum: 0.0, largest: 0.0 }
    }

    /// Adds one frame. A position that is not finite makes every figure infinite or NaN.
    pub fn add(&mut self, positions: &[Vec3]) {
        for &([a, b], rest) in &self.edges {
            let strain = (positions[a].distance(positions[b]) / rest - 1.0).abs();
            let strain = if strain.is_nan() { f32::INFINITY } else { strain };
            #[expect(clippy::cast_possible_truncation, reason = "it is held to the last step")]
            let step = ((strain / STEP) as usize).min(STEPS);
            self.counts[step] += 1;
            (self.sum, self.largest) = (self.sum + f64::from(strain), self.largest.max(strain));
        }
    }

    /// The mean, in percent.
    pub fn mean(&self) -> f64 {
        100.0 * self.sum / self.counts.iter().sum::<u64>() as f64
    }

    /// The 99.9th percentile, in percent, rounded up.
    pub fn percentile(&self) -> f64 {
        let (allowed, mut above) = (self.counts.iter().sum::<u64>() / 1000, 0);
        let step = self.counts.iter().rposition(|count| {
            above += count;
            above > allowed
        });
        match step {
            Some(STEPS) | None => self.largest(),
            Some(step) => 100.0 * f64::from(STEP) * (step + 1) as f64,
        }
    }

    /// The largest, in percent.
    pub fn largest(&self) -> f64 {
        100.0 * f64::from(self.largest)
    }
}

impl std::fmt::Display for Strain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (mean, percentile, largest) = (self.mean(), self.percentile(), self.largest());
        write!(f, "mean {mean:.3}%, 99.9th percentile {percentile:.2}%, largest {largest:.1}%")
    }
}

/// Each edge of a triangle list, once.
pub(crate) fn edges(indices: &[u32]) -> Vec<[u32; 2]> {
    let sides = indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut edges: Vec<_> = sides.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    edges.par_sort_unstable();
    edges.dedup();
    edges
}
