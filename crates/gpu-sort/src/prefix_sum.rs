//! Prefix sums over a whole buffer.

use gpu_core::{Arg, Batch, Buffer, Count, Gpu, Kernel, Result, Shader, Tier};

use crate::fit;
use crate::spans::Spans;

/// Odd, so that threads reading their own runs of workgroup memory use different banks.
const ITEMS_PER_THREAD: u32 = 7;

/// How a [`PrefixSum`] is built.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct PrefixSumOptions {
    tier: Tier,
}

impl PrefixSumOptions {
    /// Picks the code path. Every tier gives the same results.
    pub fn tier(mut self, tier: Tier) -> Self {
        self.tier = tier;
        self
    }
}

/// Running totals of `u32`s, which wrap around. It takes two dispatches and a few KiB of scratch.
///
/// The output may be the input. Elements past the count are untouched, and a count that the GPU wrote
/// is held to the capacity of the smaller buffer.
#[derive(Debug)]
pub struct PrefixSum {
    spans: Spans,
    reduce: Kernel,
    scan: Kernel,
    scan_in_place: Kernel,
}

impl PrefixSum {
    /// Compiles the kernels.
    pub fn new(gpu: &Gpu, options: &PrefixSumOptions) -> Result<Self> {
        let amounts = |buffer| {
            let wgsl = format!("fn amount_(index: u32) -> u32 {{ return {buffer}[index]; }}");
            Shader::new("amounts", wgsl)
        };
        let input = amounts("input").read::<u32>("input");
        let spans = Spans::new(gpu, options.tier, ITEMS_PER_THREAD, "prefix sum total")?;
        let scan = spans
            .shader("prefix sum", include_str!("prefix_sum.wgsl"))
            .write::<u32>("output")
            .write::<u32>("total")
            .param::<u32>("inclusive");
        Ok(Self {
            reduce: Kernel::new(gpu, &spans.reduce_shader("sum spans", &input))?,
            scan: Kernel::new(gpu, &scan.clone().include(&input))?,
            scan_in_place: Kernel::new(gpu, &scan.include(&amounts("output")))?,
            spans,
        })
    }

    /// Records `output[i] = input[0] + ... + input[i - 1]` for the first `count` elements.
    pub fn exclusive<'c>(
        &self,
        batch: &mut Batch<'_>,
        input: &Buffer<u32>,
        output: &Buffer<u32>,
        count: impl Into<Count<'c>>,
    ) -> Result<()> {
        self.record(batch, input, output, count.into(), false)
    }

    /// Records `output[i] = input[0] + ... + input[i]` for the first `count` elements.
    pub fn inclusive<'c>(
        &self,
        batch: &mut Batch<'_>,
        input: &Buffer<u32>,
        output: &Buffer<u32>,
        count: impl Into<Count<'c>>,
    ) -> Result<()> {
        self.record(batch, input, output, count.into(), true)
    }

    /// One element: the sum of all the inputs of the latest call. It can be the [`Count`] of later work.
    pub fn total(&self) -> &Buffer<u32> {
        &self.spans.total
    }

    fn record(
        &self,
        batch: &mut Batch<'_>,
        input: &Buffer<u32>,
        output: &Buffer<u32>,
        count: Count<'_>,
        inclusive: bool,
    ) -> Result<()> {
        let size = self.spans.size(fit(fit(count, input)?, output)?)?;
        let args: &[Arg<'_>] = &[
            ("input", input),
            ("sums_", &self.spans.sums),
            ("output", output),
            ("total", &self.spans.total),
            ("inclusive", &u32::from(inclusive)),
        ];
        batch.stage("prefix sum", |batch| {
            self.reduce.dispatch(batch, size, &args[..2])?;
            if input.raw() == output.raw() {
                self.scan_in_place.dispatch(batch, size, &args[1..])
            } else {
                self.scan.dispatch(batch, size, args)
            }
        })
    }
}
