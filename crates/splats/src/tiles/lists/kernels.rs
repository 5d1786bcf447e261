//! The kernels that make the lists.

use glam::{UVec2, UVec4};
use gpu_core::{Gpu, Kernel, Result, Shader, Variants, WorkgroupScan};

use super::{BLOCK, MIN_SEGMENT, Total};
use crate::tiles::Grid;

/// How many lines a scatter has workgroup memory for. With half as much, twice as many workgroups run
/// at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Lines(u32);

impl Lines {
    const BOTH: [Self; 2] = [Self(Grid::MAX_BINS / 2), Self(Grid::MAX_BINS)];

    pub(super) fn at_least(lines: u32) -> Self {
        Self::BOTH[usize::from(lines > Self::BOTH[0].0)]
    }
}

#[derive(Debug)]
pub(super) struct Kernels {
    pub(super) count_rows: Kernel,
    pub(super) scatter_rows: Variants<Lines, Kernel>,
    pub(super) row_blocks: Kernel,
    pub(super) count_columns: Kernel,
    pub(super) scatter_columns: Variants<Lines, Kernel>,
    pub(super) add_up: Kernel,
    pub(super) plan: Kernel,
}

impl Kernels {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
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
            .write::<UVec2>("ranges");
        let count_columns = shader("count by column", include_str!("count_columns.wgsl"))
            .include(&columns)
            .include(&tally)
            .read::<u32>("first_blocks")
            .read::<UVec2>("ranges")
            .read::<u32>("row_boxes")
            .param::<u32>("rows");
        let scatter_columns = shader("list by column", include_str!("scatter_columns.wgsl"))
            .include(&columns)
            .include(&scatter)
            .read::<u32>("first_blocks")
            .read::<UVec2>("ranges")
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
            .constant("MIN_SEGMENT", MIN_SEGMENT)
            .read::<u32>("offsets")
            .read::<u32>("first_blocks")
            .atomic::<u32>("totals")
            .write::<UVec4>("jobs")
            .param::<u32>("rows")
            .param::<u32>("pieces");
        Ok(Self {
            count_rows: Kernel::new(gpu, &count_rows)?,
            scatter_rows: for_any_lines(gpu, scatter_rows),
            row_blocks: Kernel::new(gpu, &row_blocks)?,
            count_columns: Kernel::new(gpu, &count_columns)?,
            scatter_columns: for_any_lines(gpu, scatter_columns),
            add_up: Kernel::new(gpu, &add_up)?,
            plan: Kernel::new(gpu, &plan)?,
        })
    }
}

fn for_any_lines(gpu: &Gpu, scatter: Shader) -> Variants<Lines, Kernel> {
    Variants::new(gpu, Lines::BOTH, move |gpu, lines: Lines| {
        Kernel::new(gpu, &scatter.clone().constant("LINES", lines.0))
    })
}

/// Every kernel has a thread for each line of a table, whose lines lie `params.stride` apart.
fn shader(label: &str, wgsl: &'static str) -> Shader {
    Shader::new(label, wgsl)
        .constant("BLOCK", BLOCK)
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
