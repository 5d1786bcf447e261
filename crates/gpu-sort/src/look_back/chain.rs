//! The memory and the dispatch sizes of a single-pass scan: a prefix sum or a compaction.

use std::sync::{Mutex, MutexGuard, PoisonError};

use gpu_core::{
    Arg, Batch, Buffer, Contents, Count, Gpu, Kernel, Result, Shader, Size, Tier, WorkgroupScan,
};

use super::LookBack;
use crate::support::{THREADS, check_count, shader, spare_workgroups};

/// The words of status for each tile: one 32-byte cache sector, since tiles that shared one would
/// contend.
const STRIDE: u32 = 8;
/// The rows of status before the tiles' own.
const HEADER_ROWS: u32 = 16;
/// The initial capacity of the status, in rows.
const FIRST_ROWS: u32 = 1024;

const ZERO_TOTAL: &str = "fn main(thread: Thread) { if thread.count == 0u { total_[0] = 0u; } }";

#[derive(Debug)]
pub(crate) struct Chain {
    look_back: LookBack,
    tier: Tier,
    items_per_thread: u32,
    /// Writes the total where there are no items, and so no tile to write it.
    zero_total: Kernel,
    /// Laid out as `chain.wgsl` says. All zeros is a valid state, so it can grow between any two calls.
    status: Mutex<Buffer<u32>>,
    /// The sum of every tile's count.
    pub(crate) total: Buffer<u32>,
}

impl Chain {
    pub(crate) fn new(
        gpu: &Gpu,
        look_back: LookBack,
        tier: Tier,
        items_per_thread: u32,
        total_label: &str,
    ) -> Result<Self> {
        let zero_total =
            Shader::new("zero total", ZERO_TOTAL).write::<u32>("total_").workgroup_size([1]);
        Ok(Self {
            look_back,
            tier,
            items_per_thread,
            zero_total: Kernel::new(gpu, &zero_total)?,
            status: Mutex::new(Buffer::new(gpu, "tile status", FIRST_ROWS * STRIDE)?),
            total: Buffer::new(gpu, total_label, 1)?,
        })
    }

    /// Adds `chain.wgsl`, the look-back, the scan `scan_` and the slot `total_` to `wgsl`.
    pub(crate) fn shader(&self, label: &str, wgsl: &'static str) -> Shader {
        shader(label, wgsl)
            .source("chain.wgsl", include_str!("chain.wgsl"))
            .include(&self.look_back.shader())
            .constant("STRIDE_", STRIDE)
            .constant("HEADER_ROWS_", HEADER_ROWS)
            .constant("ITEMS_", self.items_per_thread)
            .slot("scan_", WorkgroupScan::new(self.tier))
            .write::<u32>("total_")
    }

    /// Sizes the status for `count` items, then calls `scan` to dispatch. `scan` gets a size with a
    /// workgroup for each tile, and the arguments for the slots that [`shader`](Self::shader) adds.
    pub(crate) fn record<'c>(
        &self,
        batch: &mut Batch<'_>,
        count: Count<'c>,
        scan: impl FnOnce(&mut Batch<'_>, Size<'c>, &[Arg<'_>]) -> Result<()>,
    ) -> Result<()> {
        check_count(count)?;
        let tile = self.items_per_thread * THREADS;
        let tiles = count.max().div_ceil(tile);
        let mut status = self.status();
        status.ensure_capacity((HEADER_ROWS + tiles) * STRIDE, Contents::Discard)?;
        if count.word().is_some() || tiles == 0 {
            let size = Size::workgroups_over([1; 3], count);
            self.zero_total.dispatch(batch, size, &[("total_", &self.total)])?;
        }
        let size = match tiles <= spare_workgroups(batch.gpu()) {
            true => Size::workgroups_over([tiles, 1, 1], count),
            false => Size::tiles(count, tile),
        };
        scan(batch, size, &[("status_", &*status), ("total_", &self.total)])
    }

    pub(crate) fn byte_len(&self) -> u64 {
        self.status().byte_len() + self.total.byte_len()
    }

    fn status(&self) -> MutexGuard<'_, Buffer<u32>> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
