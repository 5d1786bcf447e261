//! What the GPU needs to know of a scene's levels to choose among them.
//!
//! The chunks lie end to end in a space of addresses, each starting on a page. A table says which
//! page of the scene's arrays holds each page of that space, if any does.

use std::ops::Range;

use glam::{Vec3, Vec4};
use gpu_core::{Buffer, Gpu, Result, check_limit, checked_count};

use crate::Bounds;
use crate::levels::index::{Index, Run};

/// The splats in a page.
pub(crate) const PAGE: u32 = 1 << 10;
/// In the page table, a page that is not on the GPU.
pub(crate) const ABSENT: u32 = u32::MAX;
/// Worth is a logarithm, in this many steps for each doubling.
pub(super) const STEPS_PER_OCTAVE: f32 = 128.0;

gpu_core::wgsl_struct! {
    pub(super) struct Leaf {
        middle: Vec3,
        /// Where its levels start, finest first.
        first_level: u32,
        half_size: Vec3,
        levels: u32,
        core: Vec4,
    }
}

gpu_core::wgsl_struct! {
    pub(super) struct Level {
        address: u32,
        count: u32,
        chunk: u32,
        /// The error that it removes from the next coarser level, for each splat that it adds.
        worth: i32,
    }
}

#[derive(Debug)]
pub(crate) struct Tables {
    pub(super) leaves: Buffer<Leaf>,
    pub(super) levels: Buffer<Level>,
    pub(crate) pages: Buffer<u32>,
    /// For each chunk, how much frames have wanted it since this was cleared. 0 is not at all.
    pub(crate) wants: Buffer<u32>,
    /// The splats of all leaves at their finest.
    pub(crate) finest: u32,
    pub(crate) bounds: Option<Bounds>,
}

/// The pages of each chunk, in the space of addresses.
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
    /// If `is_resident`, each splat lies at its address. Otherwise none is there yet.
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
                // A level is the way to all finer ones, and so worth as much as any of them.
                most = most.max(worth(run, runs.get(place + 1)));
                let address = chunks[run.chunk as usize].start * PAGE + run.offset;
                levels.push(Level { address, count: run.count, chunk: run.chunk, worth: most });
            }
        }
        let pages = (0..chunks.last().map_or(0, |pages| pages.end))
            .map(|page| if is_resident { page } else { ABSENT });
        Ok(Self {
            leaves: Buffer::from_slice(gpu, "splat leaves", &leaves)?,
            levels: Buffer::from_slice(gpu, "splat levels", &levels)?,
            pages: Buffer::from_slice(gpu, "splat pages", &Vec::from_iter(pages))?,
            wants: Buffer::from_slice(gpu, "wanted chunks", &vec![0; chunks.len()])?,
            finest,
            bounds: index.leaves.iter().map(|leaf| leaf.bounds).reduce(|all, one| all.union(&one)),
        })
    }

    pub(crate) fn byte_len(&self) -> u64 {
        let Self { leaves, levels, pages, wants, .. } = self;
        leaves.byte_len() + levels.byte_len() + pages.byte_len() + wants.byte_len()
    }
}

#[expect(clippy::cast_possible_truncation, reason = "the logarithm of an f32 is small")]
fn worth(run: &Run, coarser: Option<&Run>) -> i32 {
    let gain = coarser.map_or(run.error, |coarser| {
        (coarser.error - run.error) / (run.count - coarser.count) as f32
    });
    (gain.clamp(1e-36, 1e36).log2() * STEPS_PER_OCTAVE) as i32
}
