//! Listing the splats of each bin, from front to back.
//!
//! The splats are already in order of depth. One pass lists them by row, and a second lists each row's
//! by column. Both are stable counting sorts in which a splat goes to every line that its box reaches:
//! they count by block and line, add up the counts, and scatter.
//!
//! | Term | Meaning |
//! |---|---|
//! | box | the rectangle of bins that a splat may reach |
//! | line | a row of bins in the first pass, and a column in the second |
//! | entry | one splat in the list of one row, or of one bin |
//! | block | the run of a pass's input that one workgroup scatters |
//! | piece | a part of a long list, which is blended apart from the rest |

mod kernels;

use std::ops::Range;

use glam::{UVec2, UVec4};
use gpu_core::{
    Arg, Batch, Buffer, Contents, Count, Gpu, Readback, Resource, Result, Size, WorkgroupScan,
};

use super::Grid;
use crate::project::Projection;
use kernels::{Kernels, Variant};

/// The boxes in a block. Large blocks take less work, but a frame of few splats
/// has too few of them to fill a GPU, and waits for the one that holds its largest splats.
const SMALL_BLOCK: u32 = 512;
const LARGE_BLOCK: u32 = 1024;
const MOST_SPLATS_FOR_SMALL_BLOCKS: u32 = 1 << 19;
/// Up to this many blocks are started whether or not they have entries, which is quicker than an
/// indirect dispatch.
const SPARE_BLOCKS: u32 = 16_384;
/// The fewest entries worth a piece. A piece cannot stop early where the ones in front of it are opaque.
const MIN_PIECE: u32 = 1024;
/// Enough pieces to keep a large GPU busy when all the entries lie in a few lists.
const ENOUGH_PIECES: u32 = 768;
/// There is a piece for every so many entries of room, which bounds the loops that blend a list.
const ENTRIES_PER_PIECE: u32 = 8192;

/// The words of [`Lists::totals`].
#[derive(Clone, Copy)]
pub(super) enum Total {
    /// Two words: the entries that the frame needs in bins, then in rows.
    Needed = 0,
    /// The most of those in any frame since these two were cleared.
    MostNeeded = 2,
    /// Two words: how many blocks of splats fit in bins, and in rows.
    FittingBlocks = 4,
    /// The pieces that lists were cut into.
    Pieces = 6,
}

impl Total {
    fn pair(self) -> Range<u32> {
        self as u32..self as u32 + 2
    }
}

#[derive(Debug)]
pub(super) struct Lists {
    kernels: Kernels,
    totals: Buffer<u32>,
    row_boxes: Buffer<u32>,
    row_splats: Buffer<u32>,
    splats: Buffer<u32>,
    tables: Tables,
}

/// The bookkeeping of the two passes. It grows as frames need, and is freed when the lists are resized.
#[derive(Debug)]
struct Tables {
    ordered_boxes: Buffer<UVec4>,
    /// For each row, where each block's entries start among that row's.
    row_offsets: Buffer<u32>,
    column_offsets: Buffer<u32>,
    first_blocks: Buffer<u32>,
    ranges: Buffer<UVec4>,
    jobs: Buffer<UVec4>,
}

impl Tables {
    fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            ordered_boxes: Buffer::new(gpu, "ordered splat boxes", 0)?,
            row_offsets: Buffer::new(gpu, "row entry offsets", 0)?,
            column_offsets: Buffer::new(gpu, "tile entry offsets", 0)?,
            first_blocks: Buffer::new(gpu, "first blocks of rows", Grid::MAX_BINS + 1)?,
            ranges: Buffer::new(gpu, "row entry blocks", 0)?,
            jobs: Buffer::new(gpu, "tile jobs", 0)?,
        })
    }

    fn byte_len(&self) -> u64 {
        let words = [&self.row_offsets, &self.column_offsets, &self.first_blocks];
        let vectors = [&self.ordered_boxes, &self.jobs];
        words.map(Buffer::byte_len).iter().sum::<u64>()
            + vectors.map(Buffer::byte_len).iter().sum::<u64>()
            + self.ranges.byte_len()
    }
}

/// The sizes of a table of offsets, which has a line for each row or column of bins.
#[derive(Clone, Copy)]
struct Table {
    lines: u32,
    /// The boxes in a block.
    block: u32,
    /// The most blocks that a line can have.
    blocks: u32,
    /// The words from one line to the next: its blocks and its total, in whole vectors.
    stride: u32,
}

impl Table {
    fn new(lines: u32, block: u32, blocks: u32) -> Self {
        Self { lines, block, blocks, stride: (blocks + 1).next_multiple_of(4) }
    }

    fn args<'a>(&'a self, offsets: &'a dyn Resource, others: &[Arg<'a>]) -> Vec<Arg<'a>> {
        [&[("offsets", offsets), ("lines", &self.lines), ("stride", &self.stride)], others].concat()
    }
}

/// How many jobs `plan.wgsl` writes.
#[derive(Clone, Copy)]
pub(super) struct Jobs {
    /// The first so many are kept for pieces of lists.
    pub(super) pieces: u32,
    pub(super) count: u32,
}

impl Lists {
    pub(super) fn new(gpu: &Gpu, projection: &Projection) -> Result<Self> {
        Ok(Self {
            kernels: Kernels::new(gpu, projection)?,
            totals: Buffer::new(gpu, "tile entry totals", Total::Pieces as u32 + 1)?,
            row_boxes: Buffer::new(gpu, "row entry boxes", 0)?,
            row_splats: Buffer::new(gpu, "row entry splats", 0)?,
            splats: Buffer::new(gpu, "tile entry splats", 0)?,
            tables: Tables::new(gpu)?,
        })
    }

    pub(super) fn record(
        &mut self,
        batch: &mut Batch<'_>,
        projection: &Projection,
        splats: u32,
        grid: Grid,
    ) -> Result<Jobs> {
        let ([entries, row_entries], bins) = (self.capacity(), grid.bins);
        let block = if splats <= MOST_SPLATS_FOR_SMALL_BLOCKS { SMALL_BLOCK } else { LARGE_BLOCK };
        let rows = Table::new(bins.y, block, splats.div_ceil(block));
        let columns = Table::new(bins.x, block, row_entries.div_ceil(block) + rows.lines);
        let enough = (ENOUGH_PIECES >> (2 * grid.shift)).min(entries / MIN_PIECE);
        let pieces = enough.max(entries / ENTRIES_PER_PIECE).max(1);
        let jobs = Jobs {
            pieces,
            count: pieces + grid.bin_count().next_multiple_of(WorkgroupScan::THREADS),
        };

        let tables = &mut self.tables;
        let vectors = projection.boxes().capacity().div_ceil(4);
        tables.ordered_boxes.set_capacity(vectors, Contents::Discard)?;
        tables.row_offsets.ensure_capacity((rows.lines + 2) * rows.stride, Contents::Discard)?;
        tables.column_offsets.ensure_capacity(columns.lines * columns.stride, Contents::Discard)?;
        tables.ranges.ensure_capacity(columns.blocks, Contents::Discard)?;
        tables.jobs.ensure_capacity(jobs.count, Contents::Discard)?;

        batch.stage("bin", |batch| self.list_by_row(batch, projection, rows))?;
        batch.stage("sort by tile", |batch| {
            self.list_by_column(batch, projection, grid, rows, columns)?;
            let args: &[Arg<'_>] = &[
                ("first_blocks", &self.tables.first_blocks),
                ("totals", &self.totals),
                ("jobs", &self.tables.jobs),
                ("rows", &rows.lines),
                ("pieces", &pieces),
            ];
            let args = columns.args(&self.tables.column_offsets, args);
            self.kernels.plan.dispatch(batch, grid.bin_count(), &args)
        })?;
        Ok(jobs)
    }

    fn list_by_row(
        &mut self,
        batch: &mut Batch<'_>,
        projection: &Projection,
        rows: Table,
    ) -> Result<()> {
        let (sorter, Tables { ordered_boxes, row_offsets, .. }) =
            (projection.sorter(), &self.tables);
        let pass = self.kernels.by_row.get(Variant::new(rows.lines, rows.block))?.clone();
        let count: &[Arg<'_>] = &[
            ("visible", sorter.count()),
            ("order", sorter.indices()),
            ("boxes", projection.boxes()),
            ("ordered_boxes", ordered_boxes),
            ("room", &UVec2::from(self.capacity())),
        ];
        let large_blocks = Size::tiles(rows.blocks, pass.blocks_at_once);
        pass.count.dispatch(batch, large_blocks, &rows.args(row_offsets, count))?;
        self.add_up(batch, (rows, row_offsets), 2, (sorter.count(), 0, rows.block))?;
        let scatter: &[Arg<'_>] = &[
            ("visible", sorter.count()),
            ("order", sorter.indices()),
            ("totals", &self.totals),
            ("ordered_boxes", &ordered_boxes.cast::<u32>()?),
            ("row_boxes", &self.row_boxes),
            ("row_splats", &self.row_splats),
        ];
        pass.scatter.dispatch(batch, Size::tiles(rows.blocks, 1), &rows.args(row_offsets, scatter))
    }

    fn list_by_column(
        &mut self,
        batch: &mut Batch<'_>,
        projection: &Projection,
        grid: Grid,
        rows: Table,
        columns: Table,
    ) -> Result<()> {
        let Tables { row_offsets, column_offsets, first_blocks, ranges, .. } = &self.tables;
        let cut: &[Arg<'_>] = &[
            ("totals", &self.totals),
            ("first_blocks", first_blocks),
            ("ranges", ranges),
            ("block", &columns.block),
        ];
        let each_row = Size::tiles(rows.lines, 1);
        self.kernels.row_blocks.dispatch(batch, each_row, &rows.args(row_offsets, cut))?;

        let pass = self.kernels.by_column.get(Variant::new(columns.lines, columns.block))?.clone();
        let blocks = if columns.blocks <= SPARE_BLOCKS {
            columns.blocks.into()
        } else {
            Count::on_gpu(first_blocks, rows.lines, columns.blocks)
        };
        let shared: &[Arg<'_>] = &[
            ("first_blocks", first_blocks),
            ("ranges", ranges),
            ("row_boxes", &self.row_boxes),
            ("row_splats", &self.row_splats),
            ("rows", &rows.lines),
        ];
        let bin_size = grid.bin_size() as f32;
        let count = [shared, &[("projected", projection.records()), ("bin_size", &bin_size)]];
        let count = columns.args(column_offsets, &count.concat());
        pass.count.dispatch(batch, Size::tiles(blocks, pass.blocks_at_once), &count)?;
        self.add_up(batch, (columns, column_offsets), 0, (first_blocks, rows.lines, 1))?;
        let scatter = [shared, &[("entry_splats", &self.splats)]];
        let scatter = columns.args(column_offsets, &scatter.concat());
        pass.scatter.dispatch(batch, Size::tiles(blocks, 1), &scatter)
    }

    /// Turns the counts of a table, and of its `extra_lines`, into offsets. A line has a block for
    /// every `per_block` of what element `word` of `length` holds.
    fn add_up(
        &self,
        batch: &mut Batch<'_>,
        (table, offsets): (Table, &Buffer<u32>),
        extra_lines: u32,
        (length, word, per_block): (&Buffer<u32>, u32, u32),
    ) -> Result<()> {
        let args: &[Arg<'_>] = &[
            ("length", length),
            ("word", &word),
            ("per_block", &per_block),
            ("totals", &self.totals),
            ("room", &UVec2::from(self.capacity())),
        ];
        let size = Size::tiles(table.lines + extra_lines, 1);
        self.kernels.add_up.dispatch(batch, size, &table.args(&offsets.cast::<UVec4>()?, args))
    }

    /// Records reading the two words of `total`.
    pub(super) fn record_read(
        &self,
        batch: &mut Batch<'_>,
        total: Total,
    ) -> Result<Readback<[u32; 2]>> {
        Ok(self.totals.record_read(batch, total.pair())?.map(|words| [words[0], words[1]]))
    }

    /// Records reading the most that any frame has needed since the last such read.
    pub(super) fn record_most_needed(&self, batch: &mut Batch<'_>) -> Result<Readback<[u32; 2]>> {
        let most = self.record_read(batch, Total::MostNeeded)?;
        self.totals.clear(batch, Total::MostNeeded.pair())?;
        Ok(most)
    }

    /// What the last frame counted, whether or not it had room. [`Total`] names the words.
    pub(super) fn totals(&self) -> &Buffer<u32> {
        &self.totals
    }

    /// The splat of each entry.
    pub(super) fn splats(&self) -> &Buffer<u32> {
        &self.splats
    }

    /// What there is to blend, as `plan.wgsl` describes it.
    pub(super) fn jobs(&self) -> &Buffer<UVec4> {
        &self.tables.jobs
    }

    /// The entries that there is room for in bins, then in rows.
    pub(super) fn capacity(&self) -> [u32; 2] {
        [self.splats.capacity(), self.row_boxes.capacity().min(self.row_splats.capacity())]
    }

    pub(super) fn set_capacity(&mut self, [entries, row_entries]: [u32; 2]) -> Result<()> {
        self.splats.set_capacity(entries, Contents::Discard)?;
        self.row_boxes.set_capacity(row_entries, Contents::Discard)?;
        self.row_splats.set_capacity(row_entries, Contents::Discard)?;
        self.tables = Tables::new(self.splats.gpu())?;
        Ok(())
    }

    pub(super) fn byte_len(&self) -> u64 {
        let entries = [&self.row_boxes, &self.row_splats, &self.splats];
        entries.map(Buffer::byte_len).iter().sum::<u64>() + self.tables.byte_len()
    }
}
