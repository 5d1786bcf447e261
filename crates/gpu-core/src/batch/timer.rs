//! Recording timestamps.
//!
//! WebGPU takes timestamps only where a pass begins or ends, so a span is a run of whole passes. A
//! span that starts or ends with a copy gets an empty pass there, for its timestamp.

use wgpu::BufferUsages;

use super::Batch;
use crate::pool::Lease;
use crate::readback::Rows;
use crate::timings::PassSpan;
use crate::{Error, Gpu, Readback, Result, Split, Timings};

const PASSES_PER_SET: u32 = 256;
const PASS_BYTES: u32 = 2 * wgpu::QUERY_SIZE;

pub(super) struct Timer {
    gpu: Gpu,
    now: u64,
    split: Split,
    /// Each query set, with the buffer that it resolves into.
    sets: Vec<((wgpu::QuerySet, wgpu::Buffer), Lease)>,
    /// How many passes have been given timestamps.
    passes: u32,
    /// How many spans are open.
    depth: u32,
    spans: Vec<PassSpan>,
    /// A span has begun and has no pass yet.
    needs_start: bool,
    /// Something was recorded after the last pass.
    needs_end: bool,
    failure: Option<Error>,
}

/// A span that has begun and not ended, as its index in `Timer::spans`.
pub(super) struct OpenSpan(usize);

impl Timer {
    /// The query set and the first of two queries for a pass that is about to begin.
    pub(super) fn next_pass(&mut self) -> Option<(&wgpu::QuerySet, u32)> {
        if self.depth == 0 || self.failure.is_some() {
            return None;
        }
        let index = self.passes % PASSES_PER_SET;
        if index == 0 {
            let bytes = u64::from(PASSES_PER_SET * PASS_BYTES);
            match self.gpu.0.queries.lease(bytes, self.now, |bytes| query_set(&self.gpu, bytes)) {
                Ok(set) => self.sets.push(set),
                Err(error) => {
                    self.failure = Some(error);
                    return None;
                }
            }
        }
        self.passes += 1;
        (self.needs_start, self.needs_end) = (false, false);
        self.sets.last().map(|((set, _), _)| (set, 2 * index))
    }
}

fn query_set(gpu: &Gpu, bytes: u64) -> Result<(wgpu::QuerySet, wgpu::Buffer)> {
    let descriptor = wgpu::QuerySetDescriptor {
        label: Some("timestamps"),
        ty: wgpu::QueryType::Timestamp,
        count: 2 * PASSES_PER_SET,
    };
    let set = gpu.create("timestamps", |device| device.create_query_set(&descriptor))?;
    let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
    Ok((set, gpu.create_buffer("timestamps", bytes, usage)?))
}

/// Metal skips a pass with no dispatch, and leaves its timestamps at zero. Where that may happen,
/// a pass that only marks a time runs this kernel. Elsewhere it would only add to the time.
pub(crate) fn marker_kernel(device: &wgpu::Device) -> Option<wgpu::ComputePipeline> {
    let backend = device.adapter_info().backend;
    let needed = matches!(backend, wgpu::Backend::Metal | wgpu::Backend::BrowserWebGpu)
        && device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    needed.then(|| plain_kernel(device, EMPTY_KERNEL))
}

const EMPTY_KERNEL: &str = "@compute @workgroup_size(1) fn main() {}";

fn plain_kernel(device: &wgpu::Device, wgsl: &str) -> wgpu::ComputePipeline {
    let (label, source) = (Some("timestamp marker"), wgpu::ShaderSource::Wgsl(wgsl.into()));
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

impl Batch<'_> {
    /// Runs `record` with GPU timestamps around its [stages](Self::stage), or its every kernel.
    ///
    /// Needs [`wgpu::Features::TIMESTAMP_QUERY`]. Each span takes a pass of its own, so a finer
    /// split makes the whole a little slower.
    ///
    /// # Errors
    ///
    /// If the device lacks that feature, this batch is being timed already, or `record` fails.
    pub fn time(
        &mut self,
        split: Split,
        record: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Readback<Timings>> {
        if !self.gpu.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(Error::unsupported("timing", "the TIMESTAMP_QUERY feature"));
        }
        if self.timer.is_some() {
            return Err(Error::invalid("timing", "this batch is being timed already; use `stage`"));
        }
        self.timer = Some(Timer {
            gpu: self.gpu.clone(),
            now: self.now,
            split,
            sets: Vec::new(),
            passes: 0,
            depth: 0,
            spans: Vec::new(),
            needs_start: false,
            needs_end: false,
            failure: None,
        });
        let recorded = record(self);
        let timer = self.timer.take().expect("only this call takes the timer");
        self.leases.extend(timer.sets.iter().map(|(_, lease)| lease.clone()));
        recorded.and(timer.failure.map_or(Ok(()), Err))?;

        let rows = Rows::single(timer.passes as usize * PASS_BYTES as usize);
        let stamps = Readback::record(self, rows, |encoder, staging| {
            let firsts = (0..timer.passes).step_by(PASSES_PER_SET as usize);
            for (((set, resolved), _), first) in timer.sets.iter().zip(firsts) {
                let passes = (timer.passes - first).min(PASSES_PER_SET);
                let bytes = |passes| u64::from(passes) * u64::from(PASS_BYTES);
                encoder.resolve_query_set(set, 0..2 * passes, resolved, 0);
                encoder.copy_buffer_to_buffer(resolved, 0, staging, bytes(first), bytes(passes));
            }
        })?;
        let (spans, period) = (timer.spans, self.gpu.queue().get_timestamp_period());
        Ok(stamps.map(move |stamps: Vec<[u64; 2]>| Timings::new(&spans, &stamps, period)))
    }

    /// Names the work that `record` records, for [`time`](Self::time). Stages may nest. In a batch
    /// that is not being timed, this only calls `record`.
    ///
    /// # Errors
    ///
    /// If `record` fails.
    pub fn stage<T>(
        &mut self,
        label: &str,
        record: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let span = self.begin_span(|timer| match timer.split {
            Split::OuterStages => timer.depth == 0,
            Split::Stages => true,
            Split::Kernels => false,
        });
        let result = record(self);
        self.end_span(span, label);
        result
    }

    /// Records a render pass that [`time`](Self::time) can see, as it sees a kernel.
    pub fn render_pass<T>(
        &mut self,
        descriptor: &wgpu::RenderPassDescriptor<'_>,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>) -> T,
    ) -> T {
        let span = self.begin_kernel_span();
        self.pass = None;
        self.grids.forget_all();
        let queries = self.timer.as_mut().and_then(Timer::next_pass);
        let timestamp_writes = queries
            .map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            })
            .or_else(|| descriptor.timestamp_writes.clone());
        let timed = wgpu::RenderPassDescriptor { timestamp_writes, ..descriptor.clone() };
        let result = draw(&mut self.encoder.begin_render_pass(&timed));
        self.end_span(span, descriptor.label.unwrap_or("render pass"));
        result
    }

    pub(super) fn begin_kernel_span(&mut self) -> Option<OpenSpan> {
        self.begin_span(|timer| timer.split == Split::Kernels)
    }

    fn begin_span(&mut self, wanted: impl FnOnce(&Timer) -> bool) -> Option<OpenSpan> {
        let timer = self.timer.as_mut().filter(|timer| wanted(timer))?;
        self.pass = None;
        let passes = timer.passes..timer.passes;
        timer.spans.push(PassSpan { label: String::new(), depth: timer.depth, passes });
        timer.depth += 1;
        timer.needs_start = true;
        Some(OpenSpan(timer.spans.len() - 1))
    }

    pub(super) fn end_span(&mut self, span: Option<OpenSpan>, label: &str) {
        let Some(OpenSpan(index)) = span else { return };
        if self.timer.as_ref().is_some_and(|timer| timer.needs_start || timer.needs_end) {
            self.mark_time(label);
        }
        self.pass = None;
        if let Some(timer) = &mut self.timer {
            timer.depth -= 1;
            timer.spans[index].label = label.to_owned();
            timer.spans[index].passes.end = timer.passes;
        }
    }

    /// Opens a pass only to take its timestamps.
    fn mark_time(&mut self, label: &str) {
        let marker = self.gpu.0.marker_kernel.clone();
        let pass = self.open_pass(label);
        if let Some(marker) = marker {
            pass.set_pipeline(&marker);
            pass.dispatch_workgroups(1, 1, 1);
        }
    }

    /// Notes that commands outside any pass come next.
    pub(super) fn mark_outside_pass(&mut self) {
        if self.timer.as_ref().is_some_and(|timer| timer.needs_start) {
            self.mark_time("start of a stage");
        }
        if let Some(timer) = &mut self.timer {
            timer.needs_end = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use pollster::FutureExt;

    use super::*;
    use crate::Buffer;

    /// Times a stage with no kernel, as on Metal. Returns its timings, or wgpu's complaint.
    fn time_a_clear(marker: &str) -> Result<Timings, wgpu::Error> {
        let mut gpu = Gpu::new().block_on().unwrap();
        let marker = plain_kernel(gpu.device(), marker);
        std::sync::Arc::get_mut(&mut gpu.0).unwrap().marker_kernel = Some(marker);
        let buffer = Buffer::<u32>::new(&gpu, "words", 1 << 16).unwrap();
        let scope = gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
        let clear = |batch: &mut Batch<'_>| batch.stage("clear", |batch| buffer.clear(batch, ..));
        let timings = gpu.submit(|batch| batch.time(Split::Stages, clear));
        match scope.pop().block_on() {
            Some(error) => Err(error),
            None => Ok(timings.unwrap().wait().block_on().unwrap()),
        }
    }

    #[test]
    fn a_pass_that_only_marks_a_time_runs_the_marker() {
        assert!(!time_a_clear(EMPTY_KERNEL).unwrap().total().is_zero());
        // wgpu notices the missing binding only if the kernel is dispatched.
        let unbound = "@group(0) @binding(0) var<storage, read_write> word: u32;
            @compute @workgroup_size(1) fn main() { word = 1u; }";
        assert!(time_a_clear(unbound).unwrap_err().to_string().contains("timestamp marker"));
    }
}
