//! Merging one leaf down, level by level.

use glam::Vec3;

use super::Room;
use super::blob::{Blob, area};
use super::pairs::Matcher;
use crate::scene::sh_count;
use crate::scene::statistics::{quantile, sample};
use crate::scene::tree::{Point, Tree};
use crate::{Scene, Splat};

/// A round merges up to this many pairs for every ten splats, so that two rounds can halve them.
const MERGES_IN_TEN: usize = 3;

/// What merging needs to know of the whole scene.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    is_flat: bool,
    typical_area: f32,
}

impl Traits {
    pub(super) fn of(scene: &Scene) -> Self {
        let areas = sample(scene.splats()).map(|splat| (splat.area(), 1.0));
        let median = Some(quantile(areas, 0.5)).filter(|area| area.is_normal());
        Self { is_flat: scene.is_flat(), typical_area: median.unwrap_or(1.0) }
    }
}

/// Where a blob came from.
#[derive(Clone, Copy)]
struct Origin {
    /// Its place in the level before, which is also where its harmonics are.
    place: usize,
    is_merged: bool,
}

/// Copies the splats that `points` name to the first room, and merges them down to fill each of
/// the others. Returns the error of each.
pub(super) fn fill(
    scene: &Scene,
    points: &[Point],
    rooms: &mut [Room],
    traits: Traits,
) -> Vec<f32> {
    let width = sh_count(scene.sh_degree());
    for (place, point) in points.iter().enumerate() {
        rooms[0].splats[place] = scene.splats()[point.index as usize];
        rooms[0].sh[place * width..][..width].copy_from_slice(scene.sh(point.index as usize));
    }
    let blobs: Vec<_> =
        rooms[0].splats.iter().map(|splat| Blob::new(splat, traits.typical_area)).collect();
    let exposure = exposure(&blobs);
    let mut merger = Merger { blobs, width, ..Merger::default() };
    let mut errors = vec![0.0];
    for level in 1..rooms.len() {
        let [finer, room] = rooms.get_disjoint_mut([level - 1, level]).expect("they differ");
        merger.start(finer.sh);
        while merger.blobs.len() > room.splats.len() {
            merger.round(room.splats.len());
        }
        merger.sort_through_space();
        merger.store(finer.splats, room, traits.is_flat);
        errors.push((merger.error * exposure).min(f32::MAX));
    }
    errors
}

/// How much of the blobs' error shows. Where they lie many layers deep, most are hidden.
fn exposure(blobs: &[Blob]) -> f32 {
    let mut all = Blob { weight: 1.0, ..blobs[0] };
    for &blob in &blobs[1..] {
        all.absorb(&Blob { weight: 1.0, ..blob });
    }
    let uncovered = area(all.blurred(), all.skew) / all.paint;
    if uncovered < 1.0 { uncovered.powf(0.3) } else { 1.0 }
}

#[derive(Default)]
struct Merger {
    blobs: Vec<Blob>,
    origins: Vec<Origin>,
    sh: Vec<Vec3>,
    /// The coefficients of one splat.
    width: usize,
    /// The cost of all merges so far.
    error: f32,
    matcher: Matcher,
}

impl Merger {
    /// Begins a level. `sh` is that of the one before.
    fn start(&mut self, sh: &[Vec3]) {
        self.origins.clear();
        self.origins.extend((0..self.blobs.len()).map(|place| Origin { place, is_merged: false }));
        sh.clone_into(&mut self.sh);
    }

    /// Merges the cheapest pairs, but leaves at least `least` blobs.
    fn round(&mut self, least: usize) {
        let len = self.blobs.len();
        let most = (len - least).min((len * MERGES_IN_TEN).div_ceil(10));
        let mut keep = vec![true; len];
        for (a, b, cost) in self.matcher.cheapest(&self.blobs, most) {
            // The heavier stays where it is in the list, among its neighbours.
            let (a, b) = if self.blobs[a].weight < self.blobs[b].weight { (b, a) } else { (a, b) };
            let other = self.blobs[b];
            let share = self.blobs[a].absorb(&other);
            let values: &mut [f32] = bytemuck::cast_slice_mut(&mut self.sh);
            let span = |blob: usize| {
                let start = 3 * self.width * self.origins[blob].place;
                start..start + 3 * self.width
            };
            let [own, others] = values.get_disjoint_mut([span(a), span(b)]).expect("they differ");
            own.iter_mut().zip(others).for_each(|(own, other)| *own += (*other - *own) * share);
            (self.origins[a].is_merged, keep[b]) = (true, false);
            self.error += cost;
        }
        self.reorder((0..len).filter(|&place| keep[place]));
    }

    /// Merging thins the list unevenly, so this brings neighbours together again.
    fn sort_through_space(&mut self) {
        let tree = Tree::new(self.blobs.iter().map(|blob| blob.center.into()));
        self.reorder(tree.points().iter().map(|point| point.index as usize));
    }

    fn reorder(&mut self, places: impl Iterator<Item = usize>) {
        (self.blobs, self.origins) =
            places.map(|place| (self.blobs[place], self.origins[place])).unzip();
    }

    fn store(&self, finer: &[Splat], room: &mut Room, flat: bool) {
        let width = self.width;
        for (place, (blob, origin)) in self.blobs.iter().zip(&self.origins).enumerate() {
            room.splats[place] =
                if origin.is_merged { blob.to_splat(flat) } else { finer[origin.place] };
            room.sh[place * width..][..width]
                .copy_from_slice(&self.sh[origin.place * width..][..width]);
        }
    }
}
