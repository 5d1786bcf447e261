//! Choosing a level for every leaf of a frame, on the GPU.

use glam::UVec2;
use gpu_core::{Arg, Batch, Buffer, Contents, Gpu, Kernel, Result, Shader, Size, WorkgroupScan};
use gpu_sort::PrefixSum;

use super::frustum::Frustum;
use super::tables::{ABSENT, Leaf, Level, PAGE, STEPS_PER_OCTAVE, Tables};

/// The number of bins in the priority scale of `priority.wgsl`.
const BINS: i32 = 1 << 13;
/// How many bins the threshold moves while one level cross-fades into the next.
const FADE: i32 = 8;

gpu_core::wgsl_struct! {
    /// What a leaf draws: a level, and a coarser one that is fading out.
    pub(super) struct Choice {
        /// The virtual address of the first splat of the finer level, and of the coarser.
        addresses: UVec2,
        fine_count: u32,
        /// The opacity factors of the finer and the coarser level, as two 16-bit unorms.
        fades: u32,
    }
}

/// An object with levels, and where its leaves start among those of the frame.
pub(super) struct LeveledObject<'a> {
    pub(super) tables: &'a Tables,
    pub(super) frustum: Frustum,
    pub(super) first_leaf: u32,
}

/// What the last frame chose, as `chosen.wgsl` reads it.
#[derive(Debug)]
pub(super) struct Choices {
    choices: Buffer<Choice>,
    /// The exclusive prefix sum of the leaves' splat counts. An extra last entry holds the total.
    starts: Buffer<u32>,
}

impl Choices {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let choices = Buffer::new(gpu, "chosen levels", 0)?;
        Ok(Self { choices, starts: Buffer::new(gpu, "chosen starts", 0)? })
    }

    pub(super) fn shader() -> Shader {
        Shader::new("chosen.wgsl", include_str!("chosen.wgsl"))
            .read::<Choice>("choices")
            .read::<u32>("starts")
    }

    pub(super) fn args(&self) -> [Arg<'_>; 2] {
        [("choices", &self.choices), ("starts", &self.starts)]
    }

    pub(super) fn byte_len(&self) -> u64 {
        self.choices.byte_len() + self.starts.byte_len()
    }
}

/// The kernels and scratch memory that fit the levels to a budget.
#[derive(Debug)]
pub(super) struct Chooser {
    weigh: Kernel,
    find_threshold: Kernel,
    choose: Kernel,
    prefix_sum: PrefixSum,
    histogram: Buffer<u32>,
    threshold: Buffer<i32>,
    weights: Buffer<i32>,
}

impl Chooser {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let for_leaves = |label, wgsl| {
            Shader::new(label, wgsl)
                .source("priority.wgsl", include_str!("priority.wgsl"))
                .constant("BINS", BINS)
                .constant("FADE", FADE)
                .read::<Leaf>("leaves")
                .read::<Level>("levels")
                .param::<u32>("first_leaf")
        };
        let weigh = for_leaves("weigh leaves", include_str!("weigh.wgsl"))
            .constant("STEPS_PER_OCTAVE", STEPS_PER_OCTAVE)
            .param::<Frustum>("frustum")
            .write::<i32>("weights")
            .atomic::<u32>("histogram");
        let find_threshold = Shader::new("find threshold", include_str!("threshold.wgsl"))
            .constant("BINS", BINS)
            .constant("BINS_PER_THREAD", BINS.cast_unsigned() / WorkgroupScan::THREADS)
            .workgroup_size([WorkgroupScan::THREADS])
            .slot("scan", WorkgroupScan::default())
            .param::<u32>("budget")
            .read::<u32>("histogram")
            .write::<i32>("threshold");
        let choose = for_leaves("choose levels", include_str!("choose.wgsl"))
            .constant("PAGE", PAGE)
            .constant("ABSENT", ABSENT)
            .read::<u32>("pages")
            .read::<i32>("weights")
            .read::<i32>("threshold")
            .atomic::<u32>("requests")
            .write::<Choice>("choices")
            .write::<u32>("counts");
        Ok(Self {
            weigh: Kernel::new(gpu, &weigh)?,
            find_threshold: Kernel::new(gpu, &find_threshold)?,
            choose: Kernel::new(gpu, &choose)?,
            prefix_sum: PrefixSum::new(gpu, &Default::default())?,
            histogram: Buffer::new(gpu, "level priorities", BINS.cast_unsigned())?,
            threshold: Buffer::new(gpu, "priority threshold", 1)?,
            weights: Buffer::new(gpu, "leaf weights", 0)?,
        })
    }

    /// Records choosing at most `budget` splats from `objects`, which have `leaves` leaves in all.
    pub(super) fn record(
        &mut self,
        batch: &mut Batch<'_>,
        objects: &[LeveledObject<'_>],
        (leaves, budget): (u32, u32),
        Choices { choices, starts }: &mut Choices,
    ) -> Result<()> {
        self.weights.ensure_capacity(leaves, Contents::Discard)?;
        choices.ensure_capacity(leaves, Contents::Discard)?;
        starts.ensure_capacity(leaves + 1, Contents::Discard)?;
        let Self { histogram, threshold, weights, .. } = &*self;
        histogram.clear(batch, ..)?;
        for LeveledObject { tables, frustum, first_leaf } in objects {
            let args: [Arg<'_>; _] = [
                ("leaves", &tables.leaves),
                ("levels", &tables.levels),
                ("first_leaf", first_leaf),
                ("frustum", frustum),
                ("weights", weights),
                ("histogram", histogram),
            ];
            self.weigh.dispatch(batch, tables.leaves.capacity(), &args)?;
        }
        self.find_threshold.dispatch(
            batch,
            Size::workgroups([1, 1, 1]),
            &[("budget", &budget), ("histogram", histogram), ("threshold", threshold)],
        )?;
        for LeveledObject { tables, first_leaf, .. } in objects {
            let args: [Arg<'_>; _] = [
                ("leaves", &tables.leaves),
                ("levels", &tables.levels),
                ("first_leaf", first_leaf),
                ("pages", &tables.pages),
                ("requests", &tables.requests),
                ("weights", weights),
                ("threshold", threshold),
                ("choices", choices),
                ("counts", starts),
            ];
            self.choose.dispatch(batch, tables.leaves.capacity(), &args)?;
        }
        self.prefix_sum.exclusive(batch, starts, starts, leaves + 1)
    }

    pub(super) fn byte_len(&self) -> u64 {
        let Self { histogram, threshold, weights, .. } = self;
        histogram.byte_len() + threshold.byte_len() + weights.byte_len()
    }
}
