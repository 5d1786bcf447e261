//! The GPU's tables of a scene's leaves and levels of detail.
//!
//! Splats are addressed as in virtual memory. The chunks lie end to end in a virtual address space,
//! each starting on a page. The page table maps each virtual page to a page of the scene's arrays.

use std::ops::Range;

use glam::{Vec3, Vec4};
use gpu_core::{Buffer, Gpu, Result, check_limit, checked_count};

use crate::Bounds;
use crate::levels::index::{Index, Run};

/// The splats in a page.
pub(crate) const PAGE: u32 = 1 << 10;
/// In the page table, a page that is not on the GPU.
pub(crate) const ABSENT: u32 = u32::MAX;
/// Priorities are base-2 logarithms in fixed point, with this many steps for each doubling.
pub(super) const STEPS_PER_OCTAVE: f32 = 128.0;

gpu_core::wgsl_struct! {
    pub(super) struct Leaf {
        middle: Vec3,
        /// The index in `levels` of the leaf's finest level. The coarser ones follow it.
        first_level: u32,
        half_size: Vec3,
        levels: u32,
        /// The centre and radius of a sphere that holds most of the leaf's splats.
        core: Vec4,
    }
}

gpu_core::wgsl_struct! {
    pub(super) struct Level {
        /// The virtual address of the level's first splat.
        address: u32,
        count: u32,
        chunk: u32,
        /// The logarithm of the error that this level removes from the next coarser one, divided by
        /// the splats that it adds.
        priority: i32,
    }
}

#[derive(Debug)]
pub(crate) struct Tables {
    pub(super) leaves: Buffer<Leaf>,
    pub(super) levels: Buffer<Level>,
    /// The page table.
    pub(crate) pages: Buffer<u32>,
    /// For each chunk, the highest priority bin at which a frame has requested it since this was
    /// cleared, or 0 if none has.
    pub(crate) requests: Buffer<u32>,
    /// The number of splats in the finest level.
    pub(crate) finest: u32,
    pub(crate) bounds: Option<Bounds>,
}

/// The virtual pages of each chunk.
pub(crate) fn chunk_pages(index: &Index) -> Result<Vec<Range<u32>>> {
    let pages = index.chunks.iter().map(|chunk| chunk.count.div_ceil(PAGE));
    let padded = pages.clone().map(u64::from).sum::<u64>() * u64::from(PAGE);
    check_limit("the number of splats in all levels", padded, "32-bit indices", u32::MAX)?;
    let place = |end: &mut u32, pages| {
        *end += pages;
        Some(*end - pages..*end)
    };
    Ok(pages.scan(0, place).collect())
}

impl Tables {
    /// If `is_resident`, the page table is the identity. Otherwise every page starts absent.
    pub(crate) fn new(gpu: &Gpu, index: &Index, is_resident: bool) -> Result<Self> {
        let chunks = chunk_pages(index)?;
        let (mut leaves, mut levels, mut finest) = (Vec::new(), Vec::new(), 0_u32);
        for leaf in &index.leaves {
            let mut runs = leaf.runs.clone();
            // A level that is no smaller than a finer one is never worth drawing.
            runs.dedup_by(|coarser, finer| coarser.count >= finer.count);
            leaves.push(Leaf {
                middle: leaf.bounds.center(),
                first_level: checked_count("the number of leaves' levels", levels.len())?,
                half_size: leaf.bounds.half_size(),
                levels: checked_count("the number of a leaf's levels", runs.len())?,
                core: leaf.core,
            });
            finest = finest.saturating_add(runs.first().map_or(0, |run| run.count));
            let mut most = i32::MIN;
            for (place, run) in runs.iter().enumerate() {
                // A finer level is reached only through the coarser ones, so priorities must not
                // fall towards the coarse end.
                most = most.max(priority(run, runs.get(place + 1)));
                let address = chunks[run.chunk as usize].start * PAGE + run.offset;
                levels.push(Level { address, count: run.count, chunk: run.chunk, priority: most });
            }
        }
        let pages = (0..chunks.last().map_or(0, |pages| pages.end))
            .map(|page| if is_resident { page } else { ABSENT });
        Ok(Self {
            leaves: Buffer::from_slice(gpu, "splat leaves", &leaves)?,
            levels: Buffer::from_slice(gpu, "splat levels", &levels)?,
            pages: Buffer::from_slice(gpu, "splat pages", &Vec::from_iter(pages))?,
            requests: Buffer::from_slice(gpu, "wanted chunks", &vec![0; chunks.len()])?,
            finest,
            bounds: index.leaves.iter().map(|leaf| leaf.bounds).reduce(|all, one| all.union(&one)),
        })
    }

    pub(crate) fn byte_len(&self) -> u64 {
        let Self { leaves, levels, pages, requests, .. } = self;
        leaves.byte_len() + levels.byte_len() + pages.byte_len() + requests.byte_len()
    }
}

#[expect(clippy::cast_possible_truncation, reason = "the logarithm of an f32 is small")]
fn priority(run: &Run, coarser: Option<&Run>) -> i32 {
    let gain = coarser.map_or(run.error, |coarser| {
        (coarser.error - run.error) / (run.count - coarser.count) as f32
    });
    (gain.clamp(1e-36, 1e36).log2() * STEPS_PER_OCTAVE) as i32
}
