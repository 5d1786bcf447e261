//! Finding pairs in three steps: count each query's pairs, prefix-sum the counts, and search again
//! to write the pairs.

use gpu_core::glam::{UVec2, UVec4};
use gpu_core::{Arg, Batch, Buffer, Contents, Gpu, Kernel, Result, Shader, check_range};
use gpu_sort::{PrefixSum, PrefixSumOptions};

use super::Pairs;
use crate::{Aabb, Grid, GridSlot, Positions, Tree, TreeSlot, check_distance, positions, tree};

/// The `start` function of `pairs.wgsl` for a tree.
const OVERLAPPING: &str = "
    fn start(query: u32) -> TreeSearch {
        let box = load_box(query, true);
        return space_overlapping(box.low, box.high);
    }";

/// The `start` function of `pairs.wgsl` for a grid.
const WITHIN: &str = "
    fn start(query: u32) -> GridSearch {
        return space_within(bitcast<vec3f>(position_bits(query)), params.radius);
    }";

/// Which pairs to keep. `Others` and `Later` compare indices, so they are for searches in which
/// query `i` is item `i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// Every pair.
    All,
    /// Pairs whose item is not the query itself, which gives each item's list of neighbours.
    Others,
    /// Pairs whose item has a higher index than the query, which gives each unordered pair once.
    Later,
}

/// The kernels and scratch buffers that fill [`Pairs`]. The searches ignore
/// [groups](crate::Groups).
#[derive(Debug)]
pub struct PairFinder {
    overlapping: Kernel,
    within: Kernel,
    lister: PairLister,
}

/// Runs the three steps with either search's kernel.
#[derive(Debug)]
struct PairLister {
    sum: PrefixSum,
    /// Each query's number of pairs, and after the prefix sum, the index of its first pair.
    offsets: Buffer<u32>,
}

impl PairFinder {
    /// Compiles the kernels.
    ///
    /// # Errors
    /// If the device is below WebGPU's default limits.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let listing = |label, search| {
            Shader::new(label, include_str!("pairs.wgsl"))
                .source("search", search)
                .constant("MAX_PER_QUERY", Pairs::MAX_PER_QUERY)
                .write::<u32>("offsets")
                .write::<u32>("starts")
                .write::<UVec2>("pairs")
                .atomic::<u32>("report")
                .param::<u32>("capacity")
                .param::<[u32; 2]>("keep_earlier_and_same")
                .param::<u32>("writing")
        };
        let overlapping = listing("overlapping pairs", OVERLAPPING)
            .slot("space", TreeSlot)
            .source("box.wgsl", tree::BOX)
            .read::<UVec4>("boxes");
        let within = listing("pairs within a radius", WITHIN)
            .slot("space", GridSlot)
            .include(&positions::shader())
            .param::<f32>("radius");
        Ok(Self {
            overlapping: Kernel::new(gpu, &overlapping)?,
            within: Kernel::new(gpu, &within)?,
            lister: PairLister {
                sum: PrefixSum::new(gpu, &PrefixSumOptions::default())?,
                offsets: Buffer::new(gpu, "pair offsets", 0)?,
            },
        })
    }

    /// Records pairing each of the first `count` of `boxes` with the items of `tree` that it touches.
    ///
    /// # Errors
    /// If `boxes` is shorter than `count`, the tree's build was never submitted, or an argument
    /// belongs to another device. Running out of room is not an error here: see the
    /// [report](Pairs::record_report).
    pub fn overlapping(
        &mut self,
        batch: &mut Batch<'_>,
        pairs: &mut Pairs,
        tree: &Tree,
        boxes: &Buffer<Aabb>,
        count: u32,
        keep: Keep,
    ) -> Result<()> {
        check_range(boxes, ..count, boxes.capacity())?;
        let search: &[Arg<'_>] = &[("space", tree), ("boxes", &tree::box_bits(boxes)?)];
        self.lister.record(batch, &self.overlapping, search, pairs, count, keep)
    }

    /// Records pairing each of `positions` with the points of `grid` that are no farther than `radius`.
    ///
    /// # Errors
    /// If `radius` is negative or not finite, the grid's build was never submitted, or an argument
    /// belongs to another device. Running out of room is not an error here: see the
    /// [report](Pairs::record_report).
    pub fn within(
        &mut self,
        batch: &mut Batch<'_>,
        pairs: &mut Pairs,
        grid: &Grid,
        positions: &Positions,
        radius: f32,
        keep: Keep,
    ) -> Result<()> {
        check_distance("radius", radius)?;
        let [words, offset_and_stride] = positions.args();
        let search = [("space", grid as _), words, offset_and_stride, ("radius", &radius)];
        self.lister.record(batch, &self.within, &search, pairs, positions.count(), keep)
    }
}

impl PairLister {
    fn record(
        &mut self,
        batch: &mut Batch<'_>,
        kernel: &Kernel,
        search: &[Arg<'_>],
        pairs: &mut Pairs,
        queries: u32,
        keep: Keep,
    ) -> Result<()> {
        // The extra thread's offset is the total, which ends the last list.
        let threads = queries.saturating_add(1);
        self.offsets.ensure_capacity(threads, Contents::Discard)?;
        pairs.starts.ensure_capacity(threads, Contents::Discard)?;
        let earlier_and_same = [keep != Keep::Later, keep == Keep::All].map(u32::from);
        let lists: &[Arg<'_>] = &[
            ("offsets", &self.offsets),
            ("starts", &pairs.starts),
            ("pairs", &pairs.pairs),
            ("report", &pairs.report),
            ("capacity", &pairs.pairs.capacity()),
            ("keep_earlier_and_same", &earlier_and_same),
        ];
        let pass = |batch: &mut Batch<'_>, writing: bool| {
            let writing = u32::from(writing);
            kernel.dispatch(batch, threads, &[search, lists, &[("writing", &writing)]].concat())
        };
        batch.stage("find pairs", |batch| {
            pass(batch, false)?;
            self.sum.exclusive(batch, &self.offsets, &self.offsets, threads)?;
            pass(batch, true)
        })
    }
}
