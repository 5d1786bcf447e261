//! Listing the splats of each bin, from front to back.
//!
//! The splats are already in order of depth. Their entries are written in that order, so a stable
//! sort by the bin alone finishes the lists.

use gpu_core::{Batch, Buffer, Contents, Count, Gpu, Kernel, Result, Shader, Size, WorkgroupScan};
use gpu_sort::{Order, RadixSort};

use super::Grid;
use crate::project::Projection;
use crate::sorter::radix_sort;

/// The splats that one workgroup counts.
const BLOCK: u32 = 1024;
/// A workgroup writes fewer than twice this many entries.
const CHUNK: u32 = 4096;

#[derive(Debug)]
pub(super) struct Lists {
    count: Kernel,
    sum: Kernel,
    emit: Kernel,
    find_starts: Kernel,
    sort: RadixSort,
    ordered_boxes: Buffer<u32>,
    /// Where each block's entries start.
    offsets: Buffer<u32>,
    needed: Buffer<u32>,
    bins: Buffer<u32>,
    splats: Buffer<u32>,
    starts: Buffer<u32>,
}

impl Lists {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let scanning = |label, wgsl: &'static str| {
            Shader::new(label, wgsl)
                .source("boxes.wgsl", include_str!("boxes.wgsl"))
                .constant("BLOCK", BLOCK)
                .constant("PER_THREAD", BLOCK / WorkgroupScan::THREADS)
                .slot("scan", WorkgroupScan::default())
                .workgroup_size([WorkgroupScan::THREADS])
                .zero_workgroup_memory(false)
        };
        let count = scanning("count tile entries", include_str!("count.wgsl"))
            .read::<u32>("visible")
            .read::<u32>("order")
            .read::<u32>("boxes")
            .write::<u32>("ordered_boxes")
            .write::<u32>("offsets");
        let sum = scanning("sum tile entries", include_str!("offsets.wgsl"))
            .write::<u32>("offsets")
            .write::<u32>("needed")
            .param::<u32>("blocks");
        let emit = scanning("write tile entries", include_str!("emit.wgsl"))
            .constant("BLOCK_BITS", BLOCK.ilog2())
            .constant("CHUNK", CHUNK)
            .read::<u32>("visible")
            .read::<u32>("order")
            .read::<u32>("ordered_boxes")
            .read::<u32>("offsets")
            .write::<u32>("entry_bins")
            .write::<u32>("entry_splats")
            .param::<u32>("blocks")
            .param::<u32>("chunks")
            .param::<u32>("capacity")
            .param::<u32>("columns");
        let find_starts = Shader::new("find tile lists", include_str!("starts.wgsl"))
            .read::<u32>("needed")
            .read::<u32>("entry_bins")
            .write::<u32>("starts")
            .param::<u32>("capacity");
        Ok(Self {
            count: Kernel::new(gpu, &count)?,
            sum: Kernel::new(gpu, &sum)?,
            emit: Kernel::new(gpu, &emit)?,
            find_starts: Kernel::new(gpu, &find_starts)?,
            sort: radix_sort(gpu)?,
            ordered_boxes: Buffer::new(gpu, "ordered splat boxes", 0)?,
            offsets: Buffer::new(gpu, "tile entry offsets", 0)?,
            needed: Buffer::new(gpu, "tile entry count", 1)?,
            bins: Buffer::new(gpu, "tile entry bins", 0)?,
            splats: Buffer::new(gpu, "tile entry splats", 0)?,
            starts: Buffer::new(gpu, "tile list starts", 0)?,
        })
    }

    pub(super) fn record(
        &mut self,
        batch: &mut Batch<'_>,
        projection: &Projection,
        splats: u32,
        grid: Grid,
    ) -> Result<()> {
        let (capacity, bins) = (self.capacity(), grid.bin_count());
        self.ordered_boxes.set_capacity(projection.boxes().capacity(), Contents::Discard)?;
        self.offsets.ensure_capacity(splats.div_ceil(BLOCK) + 1, Contents::Discard)?;
        self.starts.ensure_capacity(bins + 1, Contents::Discard)?;
        batch.stage("bin", |batch| self.write_entries(batch, projection, splats, grid))?;
        batch.stage("sort by tile", |batch| {
            let entries = Count::on_gpu(&self.needed, 0, capacity);
            let order = Order::ascending().bits(bins.next_power_of_two().ilog2());
            self.sort.sort_pairs_swapping(
                batch,
                &mut self.bins,
                &mut self.splats,
                entries,
                order,
            )?;
            self.find_starts.dispatch(
                batch,
                bins + 1,
                &[
                    ("needed", &self.needed),
                    ("entry_bins", &self.bins),
                    ("starts", &self.starts),
                    ("capacity", &capacity),
                ],
            )
        })
    }

    fn write_entries(
        &self,
        batch: &mut Batch<'_>,
        projection: &Projection,
        splats: u32,
        grid: Grid,
    ) -> Result<()> {
        let (sorter, capacity) = (projection.sorter(), self.capacity());
        let (blocks, chunks) = (splats.div_ceil(BLOCK), capacity.div_ceil(CHUNK));
        self.count.dispatch(
            batch,
            Size::tiles(blocks, 1),
            &[
                ("visible", sorter.count()),
                ("order", sorter.indices()),
                ("boxes", projection.boxes()),
                ("ordered_boxes", &self.ordered_boxes),
                ("offsets", &self.offsets),
            ],
        )?;
        self.sum.dispatch(
            batch,
            1,
            &[("offsets", &self.offsets), ("needed", &self.needed), ("blocks", &blocks)],
        )?;
        self.emit.dispatch(
            batch,
            Size::tiles(chunks + blocks, 1),
            &[
                ("visible", sorter.count()),
                ("order", sorter.indices()),
                ("ordered_boxes", &self.ordered_boxes),
                ("offsets", &self.offsets),
                ("entry_bins", &self.bins),
                ("entry_splats", &self.splats),
                ("blocks", &blocks),
                ("chunks", &chunks),
                ("capacity", &capacity),
                ("columns", &grid.bins.x),
            ],
        )
    }

    /// One element: the entries that the frame needed, whether or not they had room.
    pub(super) fn needed(&self) -> &Buffer<u32> {
        &self.needed
    }

    /// The bin of each entry.
    pub(super) fn bins(&self) -> &Buffer<u32> {
        &self.bins
    }

    /// The splat of each entry.
    pub(super) fn splats(&self) -> &Buffer<u32> {
        &self.splats
    }

    /// Each bin's first entry, and then the end of the last.
    pub(super) fn starts(&self) -> &Buffer<u32> {
        &self.starts
    }

    pub(super) fn capacity(&self) -> u32 {
        self.bins.capacity().min(self.splats.capacity())
    }

    pub(super) fn set_capacity(&mut self, entries: u32) -> Result<()> {
        self.bins.set_capacity(entries, Contents::Discard)?;
        self.splats.set_capacity(entries, Contents::Discard)?;
        self.sort.set_pair_capacity(entries)
    }

    pub(super) fn byte_len(&self) -> u64 {
        let buffers = [&self.ordered_boxes, &self.offsets, &self.bins, &self.splats, &self.starts];
        buffers.map(Buffer::byte_len).iter().sum::<u64>() + self.sort.byte_len()
    }
}
