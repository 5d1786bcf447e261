//! Merging one leaf down, level by level.

use glam::Vec3;

use super::LevelOutput;
use super::cluster::{Cluster, area};
use super::pairs::Matcher;
use crate::scene::sh_count;
use crate::scene::statistics::{quantile, sample};
use crate::scene::tree::{Point, Tree};
use crate::{Scene, Splat};

/// A round merges up to this many pairs for every ten clusters, so that two rounds can halve them.
const MERGES_IN_TEN: usize = 3;

/// What merging needs to know of the whole scene.
#[derive(Clone, Copy)]
pub(super) struct SceneSummary {
    is_flat: bool,
    typical_area: f32,
}

impl SceneSummary {
    pub(super) fn of(scene: &Scene) -> Self {
        let areas = sample(scene.splats()).map(|splat| (splat.area(), 1.0));
        let median = Some(quantile(areas, 0.5)).filter(|area| area.is_normal());
        Self { is_flat: scene.is_flat(), typical_area: median.unwrap_or(1.0) }
    }
}

/// Where a cluster came from.
#[derive(Clone, Copy)]
struct Origin {
    /// Its index in the next finer level, and so in `Merger::sh`.
    place: usize,
    is_merged: bool,
}

/// Copies the splats that `points` name to the first of `outputs`, and fills each later one by
/// merging the level before it. Returns each level's error.
pub(super) fn fill(
    scene: &Scene,
    points: &[Point],
    outputs: &mut [LevelOutput],
    summary: SceneSummary,
) -> Vec<f32> {
    let width = sh_count(scene.sh_degree());
    for (place, point) in points.iter().enumerate() {
        outputs[0].splats[place] = scene.splats()[point.index as usize];
        outputs[0].sh[place * width..][..width].copy_from_slice(scene.sh(point.index as usize));
    }
    let clusters: Vec<_> =
        outputs[0].splats.iter().map(|splat| Cluster::new(splat, summary.typical_area)).collect();
    let visible_fraction = visible_fraction(&clusters);
    let mut merger = Merger { clusters, width, ..Merger::default() };
    let mut errors = vec![0.0];
    for level in 1..outputs.len() {
        let [finer, output] = outputs.get_disjoint_mut([level - 1, level]).expect("they differ");
        merger.start(finer.sh);
        while merger.clusters.len() > output.splats.len() {
            merger.round(output.splats.len());
        }
        merger.sort_spatially();
        merger.store(finer.splats, output, summary.is_flat);
        errors.push((merger.error * visible_fraction).min(f32::MAX));
    }
    errors
}

/// An estimate of the fraction of the leaf's error that is visible. Where splats lie many layers
/// deep, most are hidden.
fn visible_fraction(clusters: &[Cluster]) -> f32 {
    let mut all = Cluster { weight: 1.0, ..clusters[0] };
    for &cluster in &clusters[1..] {
        all.absorb(&Cluster { weight: 1.0, ..cluster });
    }
    let uncovered = area(all.blurred(), all.off_diagonal) / all.coverage;
    if uncovered < 1.0 { uncovered.powf(0.3) } else { 1.0 }
}

#[derive(Default)]
struct Merger {
    clusters: Vec<Cluster>,
    origins: Vec<Origin>,
    sh: Vec<Vec3>,
    /// The number of SH coefficients in one splat.
    width: usize,
    /// The cost of all merges so far.
    error: f32,
    matcher: Matcher,
}

impl Merger {
    /// Begins a level. `sh` is that of the one before.
    fn start(&mut self, sh: &[Vec3]) {
        self.origins.clear();
        self.origins
            .extend((0..self.clusters.len()).map(|place| Origin { place, is_merged: false }));
        sh.clone_into(&mut self.sh);
    }

    /// Merges the cheapest pairs, but leaves at least `least` clusters.
    fn round(&mut self, least: usize) {
        let len = self.clusters.len();
        let most = (len - least).min((len * MERGES_IN_TEN).div_ceil(10));
        let mut keep = vec![true; len];
        for (a, b, cost) in self.matcher.cheapest(&self.clusters, most) {
            // The merged cluster is nearer to the heavier one, so it takes that one's place in the
            // list.
            let (a, b) =
                if self.clusters[a].weight < self.clusters[b].weight { (b, a) } else { (a, b) };
            let other = self.clusters[b];
            let share = self.clusters[a].absorb(&other);
            let values: &mut [f32] = bytemuck::cast_slice_mut(&mut self.sh);
            let span = |cluster: usize| {
                let start = 3 * self.width * self.origins[cluster].place;
                start..start + 3 * self.width
            };
            let [own, others] = values.get_disjoint_mut([span(a), span(b)]).expect("they differ");
            own.iter_mut().zip(others).for_each(|(own, other)| *own += (*other - *own) * share);
            (self.origins[a].is_merged, keep[b]) = (true, false);
            self.error += cost;
        }
        self.reorder((0..len).filter(|&place| keep[place]));
    }

    /// Restores k-d tree order. The matcher needs neighbours in space to be neighbours in the list,
    /// and merging thins the list unevenly.
    fn sort_spatially(&mut self) {
        let tree = Tree::new(self.clusters.iter().map(|cluster| cluster.center.into()));
        self.reorder(tree.points().iter().map(|point| point.index as usize));
    }

    fn reorder(&mut self, places: impl Iterator<Item = usize>) {
        (self.clusters, self.origins) =
            places.map(|place| (self.clusters[place], self.origins[place])).unzip();
    }

    fn store(&self, finer: &[Splat], output: &mut LevelOutput, flat: bool) {
        let width = self.width;
        for (place, (cluster, origin)) in self.clusters.iter().zip(&self.origins).enumerate() {
            output.splats[place] =
                if origin.is_merged { cluster.to_splat(flat) } else { finer[origin.place] };
            output.sh[place * width..][..width]
                .copy_from_slice(&self.sh[origin.place * width..][..width]);
        }
    }
}
