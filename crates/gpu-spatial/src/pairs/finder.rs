//! Counting each query's pairs, summing the counts, and searching again to write the pairs.

use gpu_core::glam::{UVec2, UVec4};
use gpu_core::{Arg, Batch, Buffer, Contents, Gpu, Kernel, Result, Shader, check_range};
use gpu_sort::{PrefixSum, PrefixSumOptions};

use super::Pairs;
use crate::{Aabb, Grid, GridSlot, Positions, Tree, TreeSlot, check_distance, positions, tree};

const OVERLAPPING: &str = "
    fn start(query: u32) -> TreeSearch {
        let box = load_box(query, true);
        return space_overlapping(box.low, box.high);
    }";

const WITHIN: &str = "
    fn start(query: u32) -> GridSearch {
        return space_within(bitcast<vec3f>(position_bits(query)), params.radius);
    }";

/// Which pairs to keep. The last two are for queries that are the items themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// Every pair.
    All,
    /// Those whose item is not the query: each item's list of neighbours.
    Others,
    /// Those whose item is after the query: each pair once.
    Later,
}

/// The kernels and scratch that fill [`Pairs`]. Its searches cover every group.
#[derive(Debug)]
pub struct PairFinder {
    overlapping: Kernel,
    within: Kernel,
    lister: Lister,
}

#[derive(Debug)]
struct Lister {
    sum: PrefixSum,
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
                .constant("MAX_EACH", Pairs::MAX_PER_QUERY)
                .write::<u32>("offsets")
                .write::<u32>("starts")
                .write::<UVec2>("pairs")
                .atomic::<u32>("report")
                .param::<u32>("capacity")
                .param::<[u32; 2]>("keep")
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
            lister: Lister {
                sum: PrefixSum::new(gpu, &PrefixSumOptions::default())?,
                offsets: Buffer::new(gpu, "pair offsets", 0)?,
            },
        })
    }

    /// Records pairing each of the first `count` of `boxes` with the items of `tree` that it touches.
    ///
    /// # Errors
    /// If `boxes` is too short, or anything is of another device. A full list is in the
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
        let search: &[Arg<'_>] = &[("space", tree), ("boxes", &tree::corners(boxes)?)];
        self.lister.record(batch, &self.overlapping, search, pairs, count, keep)
    }

    /// Records pairing each of `positions` with the points of `grid` that are no farther than `radius`.
    ///
    /// # Errors
    /// If `radius` is negative or not finite, or anything is of another device. A full list is in the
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
        let [words, spacing] = positions.args();
        let search = [("space", grid as _), words, spacing, ("radius", &radius)];
        self.lister.record(batch, &self.within, &search, pairs, positions.count(), keep)
    }
}

impl Lister {
    fn record(
        &mut self,
        batch: &mut Batch<'_>,
        kernel: &Kernel,
        search: &[Arg<'_>],
        pairs: &mut Pairs,
        queries: u32,
        keep: Keep,
    ) -> Result<()> {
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
            ("keep", &earlier_and_same),
        ];
        let pass = |batch: &mut Batch<'_>, writing: u32| {
            kernel.dispatch(batch, threads, &[search, lists, &[("writing", &writing)]].concat())
        };
        batch.stage("find pairs", |batch| {
            pass(batch, 0)?;
            self.sum.exclusive(batch, &self.offsets, &self.offsets, threads)?;
            pass(batch, 1)
        })
    }
}
