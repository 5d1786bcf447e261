//! Bringing a scene down to a count.

use rayon::prelude::*;

use super::merge::{Candidate, merge};
use super::tree::Tree;
use super::{Scene, Splat, sh_count};

/// How many nearest neighbours a splat is compared with in a round.
const NEIGHBORS: usize = 12;
/// How many of its cheapest partners a splat keeps, in case the best is taken.
const CHOICES: usize = 3;
/// A round merges one pair for this many splats, so that it takes only the cheap merges.
const SPLATS_PER_MERGE: usize = 5;

impl Scene {
    /// Merges neighbouring splats, those that change the picture least first, until `count` are
    /// left. A scene that has no more stays as it is, and otherwise loses any that are not finite.
    ///
    /// A merged splat keeps the mean, covariance and colour of its parts, weighted by opacity and
    /// area. Its opacity may exceed 1. A [flat](Self::is_flat) scene stays flat.
    pub fn decimate(&mut self, count: usize) {
        if self.len() > count {
            self.retain(|splat| count > 0 && splat.is_finite());
        }
        let flat = self.is_flat();
        while self.len() > count {
            let most = (self.len() - count).min(self.len().div_ceil(SPLATS_PER_MERGE));
            self.merge_pairs(&cheapest_pairs(&self.splats, most), flat);
        }
    }

    /// Puts each pair's merged splat in the place of its first. No splat is in two pairs.
    fn merge_pairs(&mut self, pairs: &[[usize; 2]], flat: bool) {
        let merged: Vec<_> =
            pairs.par_iter().map(|&[a, b]| merge(&self.splats[a], &self.splats[b], flat)).collect();
        let (mut keep, width) = (vec![true; self.len()], sh_count(self.sh_degree));
        for (&[a, b], (splat, share)) in pairs.iter().zip(merged) {
            (self.splats[a], keep[b]) = (splat, false);
            for k in 0..width {
                self.sh[a * width + k] = self.sh[a * width + k].lerp(self.sh[b * width + k], share);
            }
        }
        let mut keep = keep.into_iter();
        self.retain(|_| keep.next() == Some(true));
    }
}

/// Between one and `most` pairs of neighbours, from two splats or more.
fn cheapest_pairs(splats: &[Splat], most: usize) -> Vec<[usize; 2]> {
    let mut tree = Tree::new(splats.iter().map(|splat| splat.center));
    // In the tree's order, neighbours are close in memory too.
    let order = tree.renumber();
    let candidates: Vec<_> =
        order.par_iter().map(|&index| Candidate::new(&splats[index as usize])).collect();
    let choices = tree.points().par_iter().flat_map_iter(|point| {
        let own = point.index;
        // Always consider the sibling in tree order. Coincident splats all have the same nearest
        // neighbours, and would otherwise hardly pair off.
        let next = Some(own ^ 1).filter(|&next| (next as usize) < candidates.len());
        let nearest =
            tree.nearest::<NEIGHBORS, _>(point.position, move |other| other | 1 != own | 1);
        let mut best = [(u32::MAX, own, own); CHOICES];
        for other in next.into_iter().chain(nearest.map(|(other, _)| other)) {
            // Floats that are not negative sort as their bits do, with NaN last.
            let cost = candidates[own as usize].cost(&candidates[other as usize]).abs().to_bits();
            if cost < best[CHOICES - 1].0 {
                best[CHOICES - 1] = (cost, own, other);
                best.sort_by_key(|choice| choice.0);
            }
        }
        best.into_iter().filter(|&(_, own, other)| own != other)
    });
    let mut choices: Vec<_> = choices.collect();
    choices.par_sort_unstable();

    let mut taken = vec![false; splats.len()];
    let pairs = choices.into_iter().filter_map(|(_, a, b)| {
        let (a, b) = (order[a as usize] as usize, order[b as usize] as usize);
        let is_free = !taken[a] && !taken[b];
        is_free.then(|| {
            (taken[a], taken[b]) = (true, true);
            [a.min(b), a.max(b)]
        })
    });
    pairs.take(most).collect()
}
