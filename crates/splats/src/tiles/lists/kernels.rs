//! The kernels that make the lists.

use glam::{UVec2, UVec4};
use gpu_core::{Gpu, Kernel, Result, Shader, Variants, WorkgroupScan};

use super::{LARGE_BLOCK, MIN_PIECE, SMALL_BLOCK, Total};
use crate::project::Projection;
use crate::tiles::Grid;

/// What the kernels that count and scatter are compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    /// How many lines a scatter has workgroup memory for. With half as much, twice as many
    /// workgroups run at once.
    lines: u32,
    block: u32,
}

impl Variant {
    const LINES: [u32; 2] = [Grid::MAX_BINS / 2, Grid::MAX_BINS];

    pub(super) fn new(lines: u32, block: u32) -> Self {
        Self { lines: Self::LINES[usize::from(lines > Self::LINES[0])], block }
    }

    fn all() -> impl Iterator<Item = Self> {
        let blocks = |lines| [SMALL_BLOCK, LARGE_BLOCK].map(|block| Self { lines, block });
        Self::LINES.into_iter().flat_map(blocks)
    }
}

/// The two kernels that list boxes by row, or by column.
#[derive(Clone, Debug)]
pub(super) struct Pass {
    pub(super) count: Kernel,
    /// The blocks that a workgroup of `count` takes.
    pub(super) blocks_at_once: u32,
    pub(super) scatter: Kernel,
}

#[derive(Debug)]
pub(super) struct Kernels {
    pub(super) by_row: Variants<Variant, Pass>,
    pub(super) by_column: Variants<Variant, Pass>,
    pub(super) row_blocks: Kernel,
    pub(super) add_up: Kernel,
    pub(super) plan: Kernel,
}

impl Kernels {
    pub(super) fn new(gpu: &Gpu, projection: &Projection) -> Result<Self> {
        let [rows, columns] = [true, false].map(|by_row| {
            Shader::new("boxes.wgsl", include_str!("boxes.wgsl")).constant("BY_ROW", by_row)
        });
        let tally = Shader::new("tally.wgsl", include_str!("tally.wgsl")).write::<u32>("offsets");
        let scatter = Shader::new("scatter.wgsl", include_str!("scatter.wgsl"))
            .source("masks.wgsl", include_str!("masks.wgsl"))
            .read::<u32>("offsets");

        let count_rows = shader("count by row", include_str!("count_rows.wgsl"))
            .include(&rows)
            .include(&tally)
            .read::<u32>("visible")
            .read::<u32>("order")
            .read::<u32>("boxes")
            .write::<UVec4>("ordered_boxes")
            .param::<UVec2>("room");
        let scatter_rows = shader("list by row", include_str!("scatter_rows.wgsl"))
            .include(&rows)
            .include(&scatter)
            .read::<u32>("visible")
            .read::<u32>("order")
            .read::<u32>("totals")
            .read::<u32>("ordered_boxes")
            .write::<u32>("row_boxes")
            .write::<u32>("row_splats");
        let row_blocks = shader("cut rows into blocks", include_str!("row_blocks.wgsl"))
            .read::<u32>("totals")
            .read::<u32>("offsets")
            .write::<u32>("first_blocks")
            .param::<u32>("block")
            .write::<UVec4>("ranges");
        let count_columns = shader("count by column", include_str!("count_columns.wgsl"))
            .include(&columns)
            .include(&tally)
            .include(&projection.record_reader())
            .read::<u32>("first_blocks")
            .read::<UVec4>("ranges")
            .write::<u32>("row_boxes")
            .read::<u32>("row_splats")
            .param::<f32>("bin_size")
            .param::<u32>("rows");
        let scatter_columns = shader("list by column", include_str!("scatter_columns.wgsl"))
            .include(&columns)
            .include(&scatter)
            .read::<u32>("first_blocks")
            .read::<UVec4>("ranges")
            .read::<u32>("row_boxes")
            .read::<u32>("row_splats")
            .write::<u32>("entry_splats")
            .param::<u32>("rows");
        let add_up = shader("add up entries", include_str!("offsets.wgsl"))
            .read::<u32>("length")
            .write::<UVec4>("offsets")
            .write::<u32>("totals")
            .param::<u32>("word")
            .param::<u32>("per_block")
            .param::<UVec2>("room");
        let plan = shader("plan tile jobs", include_str!("plan.wgsl"))
            .constant("MIN_PIECE", MIN_PIECE)
            .read::<u32>("offsets")
            .read::<u32>("first_blocks")
            .atomic::<u32>("totals")
            .write::<UVec4>("jobs")
            .param::<u32>("rows")
            .param::<u32>("pieces");
        Ok(Self {
            // The boxes are fetched at random, which is slower with more than four to a thread.
            by_row: passes(gpu, count_rows, scatter_rows, |block| LARGE_BLOCK / block),
            by_column: passes(gpu, count_columns, scatter_columns, |_| 2),
            row_blocks: Kernel::new(gpu, &row_blocks)?,
            add_up: Kernel::new(gpu, &add_up)?,
            plan: Kernel::new(gpu, &plan)?,
        })
    }
}

fn passes(
    gpu: &Gpu,
    count: Shader,
    scatter: Shader,
    blocks_at_once: fn(u32) -> u32,
) -> Variants<Variant, Pass> {
    Variants::new(gpu, Variant::all(), move |gpu, Variant { lines, block }| {
        let kernel = |shader: Shader| Kernel::new(gpu, &shader.constant("BLOCK", block));
        let blocks_at_once = blocks_at_once(block);
        Ok(Pass {
            count: kernel(count.clone().constant("BLOCKS_AT_ONCE", blocks_at_once))?,
            blocks_at_once,
            scatter: kernel(scatter.clone().constant("LINES", lines))?,
        })
    })
}

/// Every kernel has a thread for each line of a table, whose lines lie `params.stride` apart.
fn shader(label: &str, wgsl: &'static str) -> Shader {
    Shader::new(label, wgsl)
        .constant("NEEDED", Total::Needed as u32)
        .constant("MOST_NEEDED", Total::MostNeeded as u32)
        .constant("FITTING_BLOCKS", Total::FittingBlocks as u32)
        .constant("PIECES", Total::Pieces as u32)
        .param::<u32>("lines")
        .param::<u32>("stride")
        .slot("scan", WorkgroupScan::default())
        .workgroup_size([WorkgroupScan::THREADS])
        .zero_workgroup_memory(false)
}
