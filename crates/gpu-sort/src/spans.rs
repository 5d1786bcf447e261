//! What the prefix sum and the compaction share: reduce, then scan.
//!
//! The items are cut into one span of whole tiles for each workgroup. A first dispatch adds up every
//! span. In a second, each workgroup adds up the spans before its own, then scans its tiles in turn.
//! The GPU cuts the spans from the live count, so neither dispatch is an indirect one.

use gpu_core::{Batch, Buffer, Count, Gpu, Result, Shader, Size, Tier, WorkgroupScan, wgpu};

/// Odd, so that threads reading their own runs of workgroup memory use different banks. The largest
/// such number whose tile fits the default 16 KiB beside the scan.
const ITEMS_PER_THREAD: u32 = 13;

#[derive(Debug)]
pub(crate) struct Spans {
    /// The sum of each span.
    pub(crate) sums: Buffer<u32>,
    /// The sum of them all.
    pub(crate) total: Buffer<u32>,
}

impl Spans {
    pub(crate) fn new(gpu: &Gpu, total_label: &str) -> Result<Self> {
        // A workgroup with nothing to do is nearly free, except on a software adapter.
        let most = if gpu.info().device_type == wgpu::DeviceType::Cpu { 32 } else { 2048 };
        Ok(Self {
            sums: Buffer::new(gpu, "span sums", most)?,
            total: Buffer::new(gpu, total_label, 1)?,
        })
    }

    /// The first dispatch, over the `fn amount_(index: u32) -> u32` in `amounts`.
    pub(crate) fn reduce_shader(label: &str, amounts: &Shader, tier: Tier) -> Shader {
        Self::shader(label, include_str!("spans_reduce.wgsl"), tier).include(amounts)
    }

    /// Adds what `spans.wgsl` declares and needs to `wgsl`.
    pub(crate) fn shader(label: &str, wgsl: &'static str, tier: Tier) -> Shader {
        Shader::new(label, wgsl)
            .source("spans.wgsl", include_str!("spans.wgsl"))
            .constant("ITEMS_", ITEMS_PER_THREAD)
            .workgroup_size([WorkgroupScan::THREADS])
            .zero_workgroup_memory(false)
            .slot("scan_", WorkgroupScan::new(tier))
            .write::<u32>("sums_")
    }

    /// The size of both dispatches. It has a workgroup even for no items, to write the total.
    pub(crate) fn size<'c>(&self, batch: &Batch<'_>, count: Count<'c>) -> Result<Size<'c>> {
        crate::check_count(count)?;
        self.sums.check_use(batch.gpu(), wgpu::BufferUsages::STORAGE)?;
        let tiles = count.max().div_ceil(ITEMS_PER_THREAD * WorkgroupScan::THREADS);
        Ok(Size::workgroups_over([tiles.clamp(1, self.sums.capacity()), 1, 1], count))
    }
}
