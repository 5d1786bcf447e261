//! Levels of detail, in main memory or in files.

mod cluster;
pub(crate) mod index;
mod leaf;
#[cfg(feature = "sog")]
mod open;
mod pairs;
mod stored;

use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;

use crate::scene::sh_count;
use crate::scene::tree::{Point, Tree};
use crate::{Axes, Bounds, FileError, Scene, Splat};
use index::{Chunk, Index, Leaf, Run};
pub(crate) use stored::Stored;

/// The fewest and the most splats in a leaf at its finest level.
const LEAF_SIZES: [usize; 2] = [1 << 10, 1 << 14];
/// Leaves are made larger to keep their number under this, which keeps the index small.
const LEAVES: usize = 1 << 13;
/// The splats in a chunk, which is what a stream loads and evicts.
const CHUNK: usize = 1 << 16;

/// A scene at every level of detail, each with half the splats of the one before.
///
/// The scene is cut into leaves of neighbouring splats, and a frame draws each leaf at a level of
/// its own. All the levels together take twice the memory of the scene.
/// [`GpuScene::from_levels`](crate::GpuScene::from_levels) uploads them all, and a
/// [`Stream`](crate::Stream) those that frames need.
///
/// ```
/// use splats::{Levels, Scene, Splat, glam::Vec3};
///
/// let row = (0..10).map(|i| Splat::round(Vec3::X * i as f32, 0.5, Vec3::ONE));
/// assert_eq!(Levels::new(&Scene::new(row.collect())).counts(), [10, 5, 3, 2, 1]);
/// ```
#[derive(Clone)]
pub struct Levels {
    pub(crate) index: Index,
    /// The splats of each chunk of the index.
    pub(crate) stored: Arc<[Stored]>,
    /// An empty scene that carries the SH degree, axes and other settings.
    pub(crate) settings: Scene,
    bounds: Option<Bounds>,
    /// Errors that `open` could go on without, such as a missing environment. A stream reports
    /// them.
    pub(crate) errors: Vec<FileError>,
}

/// Where one level of one leaf is written.
struct LevelOutput<'a> {
    splats: &'a mut [Splat],
    sh: &'a mut [Vec3],
}

impl Levels {
    /// Builds the levels on all threads, by merging the neighbours that differ least. The finest
    /// has the scene's own splats in another order, without any that are not finite.
    pub fn new(scene: &Scene) -> Self {
        let finite = (0..=u32::MAX).zip(scene.splats()).filter(|(_, splat)| splat.is_finite());
        let points = finite.map(|(index, splat)| Point { position: splat.center, index });
        let tree = Tree::of_points(points.collect());
        let count = tree.points().len();
        let leaf = count.div_ceil(LEAVES).next_power_of_two().clamp(LEAF_SIZES[0], LEAF_SIZES[1]);
        let levels = count.min(leaf).next_power_of_two().ilog2() + 1;

        let mut index = Index::default();
        for level in 0..levels {
            let total = count.div_ceil(1 << level);
            let sizes = (0..total).step_by(CHUNK).map(|start| (total - start).min(CHUNK));
            index.chunks.extend(sizes.map(|size| Chunk { level, count: narrow(size) }));
        }
        let mut chunks: Vec<_> =
            index.chunks.iter().map(|chunk| scene.blank(chunk.count as usize)).collect();

        let mut leaves: Vec<_> =
            tree.points().chunks(leaf).map(|points| (points, Vec::new(), Vec::new())).collect();
        let (width, mut next) = (sh_count(scene.sh_degree()), 0);
        for (number, (chunk, splats)) in (0..).zip(index.chunks.iter().zip(&mut chunks)) {
            let size = leaf >> chunk.level;
            let mut sh = splats.sh.chunks_mut((size * width).max(1));
            for (offset, splats) in (0..).step_by(size).zip(splats.splats.chunks_mut(size)) {
                let (_, outputs, runs) = &mut leaves[next];
                runs.push(Run { chunk: number, offset, count: narrow(splats.len()), error: 0.0 });
                outputs.push(LevelOutput { splats, sh: sh.next().unwrap_or_default() });
                next = (next + 1) % leaves.len();
            }
        }
        let summary = leaf::SceneSummary::of(scene);
        let build =
            |(points, mut outputs, mut runs): (&[Point], Vec<LevelOutput<'_>>, Vec<Run>)| {
                let errors = leaf::fill(scene, points, &mut outputs, summary);
                runs.iter_mut().zip(errors).for_each(|(run, error)| run.error = error);
                Leaf::around(outputs[0].splats, runs)
            };
        index.leaves = leaves.into_par_iter().map(build).collect();
        let stored = chunks.into_iter().map(Stored::Held).collect();
        Self { index, stored, settings: scene.blank(0), bounds: scene.bounds(), errors: Vec::new() }
    }

    /// A box around the subject, as [`Scene::bounds`] gives.
    pub fn bounds(&self) -> Option<Bounds> {
        self.bounds
    }

    /// Where the scene's axes point.
    pub fn axes(&self) -> Axes {
        self.settings.axes()
    }

    /// The degree of its spherical harmonics.
    pub fn sh_degree(&self) -> u32 {
        self.settings.sh_degree()
    }

    /// The splats of every chunk, unless some are in files.
    pub(crate) fn held_chunks(&self) -> Option<Vec<&Scene>> {
        self.stored.iter().map(Stored::held).collect()
    }

    /// The number of splats in each level, finest first.
    pub fn counts(&self) -> Vec<u64> {
        self.index.counts()
    }
}

impl std::fmt::Debug for Levels {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Levels").field("counts", &self.counts()).finish_non_exhaustive()
    }
}

fn narrow(count: usize) -> u32 {
    u32::try_from(count).expect("it is no more than a chunk")
}
