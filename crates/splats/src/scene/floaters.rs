//! Finding the splats that float apart from everything else.

use rayon::prelude::*;

use super::Scene;
use super::statistics::{quantile, sample};
use super::tree::Tree;

/// How many nearest neighbours a splat is tested against in a round.
const NEIGHBORS: usize = 8;
/// A splat reaches this many standard deviations.
const REACH: f32 = 3.0;
/// Splats also count as touching within this many times the scene's median spacing.
const GAP: f32 = 3.0;
/// A group floats if it has fewer splats than this, and less than a hundredth of the scene.
const SMALL_GROUP: usize = 256;
/// A round at least doubles every group that touches another, so this many reach [`SMALL_GROUP`].
const ROUNDS: u32 = SMALL_GROUP.ilog2();

impl Scene {
    /// Removes lone splats and small clumps that touch nothing else, and returns how many splats
    /// went. The rest keep their order.
    ///
    /// Neighbours touch if they overlap within three standard deviations, or are about as close as
    /// is usual in the scene, so its units do not matter. A clump is small if it has under 256
    /// splats and under 1% of the scene. A sky of large, overlapping splats stays.
    pub fn remove_floaters(&mut self) -> usize {
        let (splats, before) = (&self.splats, self.len());
        let least = SMALL_GROUP.min(before / 100);
        let tree = Tree::new(splats.iter().map(|splat| splat.center));
        let spacings = sample(splats).filter_map(|splat| {
            let (_, squared) = tree.nearest::<NEIGHBORS, _>(splat.center, |_| true).last()?;
            Some((squared.sqrt(), splat.opacity.clamp(0.0, 1.0)))
        });
        let gap = GAP * quantile(spacings, 0.5);

        let mut groups = Groups::new(before);
        for _ in 0..ROUNDS {
            let roots: Vec<_> = (0..before).map(|index| groups.root(index)).collect();
            let loose =
                tree.points().par_iter().filter(|p| groups.sizes[roots[p.index as usize]] < least);
            let links = loose.flat_map_iter(|point| {
                let (own, roots) = (point.index as usize, &roots);
                let is_outside = move |other: u32| roots[other as usize] != roots[own];
                let touches = move |&(other, squared): &(u32, f32)| {
                    let reach = REACH * (splats[own].size() + splats[other as usize].size());
                    squared.sqrt() <= reach.max(gap)
                };
                let neighbors = tree.nearest::<NEIGHBORS, _>(point.position, is_outside);
                neighbors.filter(touches).map(|(other, _)| [point.index, other])
            });
            let links: Vec<_> = links.collect();
            if links.is_empty() {
                break;
            }
            links.into_iter().for_each(|[a, b]| groups.join(a as usize, b as usize));
        }
        let mut sizes = (0..before).map(|index| groups.size(index));
        self.retain(|_| sizes.next() >= Some(least));
        before - self.len()
    }
}

/// Disjoint sets of splats.
struct Groups {
    parents: Vec<usize>,
    /// Meaningful at the roots.
    sizes: Vec<usize>,
}

impl Groups {
    fn new(count: usize) -> Self {
        Self { parents: (0..count).collect(), sizes: vec![1; count] }
    }

    fn root(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    fn size(&mut self, index: usize) -> usize {
        let root = self.root(index);
        self.sizes[root]
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            let (small, large) = if self.sizes[a] < self.sizes[b] { (a, b) } else { (b, a) };
            self.parents[small] = large;
            self.sizes[large] += self.sizes[small];
        }
    }
}
