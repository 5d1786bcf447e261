//! Where each level of each leaf lies. Built levels and streamed files share this description.

use glam::{Vec3, Vec4};

use crate::{Bounds, Splat};

/// The most levels that a file may have. Each needs bins of its own in the budget's priority scale.
#[cfg(feature = "sog")]
pub(crate) const MAX_LEVELS: u32 = 32;
/// The share of a leaf's splats that may lie outside its core.
const OUTSIDE_CORE: f32 = 0.1;

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    pub(crate) leaves: Vec<Leaf>,
    pub(crate) chunks: Vec<Chunk>,
}

/// Splats that are stored and loaded together.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Chunk {
    /// 0 is the finest.
    pub(crate) level: u32,
    pub(crate) count: u32,
}

/// A part of the scene that is drawn at one level.
#[derive(Clone, Debug)]
pub(crate) struct Leaf {
    /// A box outside which the leaf draws nothing.
    pub(crate) bounds: Bounds,
    /// The centre and the radius of a ball that holds most of its splats.
    pub(crate) core: Vec4,
    /// Its levels, finest first.
    pub(crate) runs: Vec<Run>,
}

/// One level of one leaf: a range of splats in a chunk.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub(crate) chunk: u32,
    pub(crate) offset: u32,
    pub(crate) count: u32,
    /// How much it differs from the finest level, as an area in the scene's units.
    pub(crate) error: f32,
}

impl Index {
    /// The highest level that any chunk has.
    pub(crate) fn coarsest(&self) -> u32 {
        self.chunks.iter().map(|chunk| chunk.level).max().unwrap_or(0)
    }

    /// The number of splats in each level, finest first.
    pub(crate) fn counts(&self) -> Vec<u64> {
        let mut counts = vec![0; self.coarsest() as usize + 1];
        for chunk in &self.chunks {
            counts[chunk.level as usize] += u64::from(chunk.count);
        }
        counts
    }
}

impl Leaf {
    /// The leaf whose finest level is `splats`, of which there is at least one.
    pub(crate) fn around(splats: &[Splat], runs: Vec<Run>) -> Self {
        let quantile = |value: &dyn Fn(&Splat) -> f32, share: f32| {
            // A sample of every eighth splat is accurate enough.
            let mut values: Vec<_> = splats.iter().step_by(8).map(value).collect();
            #[expect(clippy::cast_possible_truncation, reason = "it rounds down to an index")]
            let rank = (share * values.len() as f32) as usize;
            *values.select_nth_unstable_by(rank, f32::total_cmp).1
        };
        let middle = Vec3::from([0, 1, 2].map(|axis| quantile(&|splat| splat.center[axis], 0.5)));
        let radius =
            quantile(&|splat| splat.center.distance(middle) + splat.size(), 1.0 - OUTSIDE_CORE);
        Self { bounds: Bounds::covering(splats), core: middle.extend(radius.min(f32::MAX)), runs }
    }
}
