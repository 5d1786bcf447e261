//! What the prefix sum and the compaction share: reduce, then scan.
//!
//! The items are cut into one span of whole tiles for each workgroup. A first dispatch adds up every
//! span. In a second, each workgroup adds up the spans before its own, then scans its tiles in turn.
//! The GPU cuts the spans from the live count, so neither dispatch is an indirect one.

use gpu_core::{Buffer, Count, Gpu, Result, Shader, Size, Tier, WorkgroupScan, wgpu};

#[derive(Debug)]
pub(crate) struct Spans {
    tier: Tier,
    items_per_thread: u32,
    /// The sum of each span.
    pub(crate) sums: Buffer<u32>,
    /// The sum of them all.
    pub(crate) total: Buffer<u32>,
}

impl Spans {
    pub(crate) fn new(
        gpu: &Gpu,
        tier: Tier,
        items_per_thread: u32,
        total_label: &str,
    ) -> Result<Self> {
        // A workgroup with nothing to do is nearly free, except on a software adapter.
        let most = if gpu.info().device_type == wgpu::DeviceType::Cpu { 32 } else { 4096 };
        let (sums, total) =
            (Buffer::new(gpu, "span sums", most)?, Buffer::new(gpu, total_label, 1)?);
        Ok(Self { tier, items_per_thread, sums, total })
    }

    /// The first dispatch, over the `fn amount_(index: u32) -> u32` in `amounts`.
    pub(crate) fn reduce_shader(&self, label: &str, amounts: &Shader) -> Shader {
        self.shader(label, include_str!("spans_reduce.wgsl")).include(amounts)
    }

    /// Adds what `spans.wgsl` declares and needs to `wgsl`.
    pub(crate) fn shader(&self, label: &str, wgsl: &'static str) -> Shader {
        Shader::new(label, wgsl)
            .source("spans.wgsl", include_str!("spans.wgsl"))
            .constant("ITEMS_", self.items_per_thread)
            .workgroup_size([WorkgroupScan::THREADS])
            .zero_workgroup_memory(false)
            .slot("scan_", WorkgroupScan::new(self.tier))
            .write::<u32>("sums_")
    }

    /// The size of both dispatches. It has a workgroup even for no items, to write the total.
    pub(crate) fn size<'c>(&self, count: Count<'c>) -> Result<Size<'c>> {
        crate::check_count(count)?;
        let tiles = count.max().div_ceil(self.items_per_thread * WorkgroupScan::THREADS);
        Ok(Size::workgroups_over([tiles.clamp(1, self.sums.capacity()), 1, 1], count))
    }
}
