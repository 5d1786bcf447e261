//! Prefix sums over a whole buffer.

use gpu_core::{Arg, Batch, Buffer, Count, Gpu, Kernel, Result, Shader, Tier};

use crate::look_back::{Chain, LookBack};
use crate::support::{fit, may_use_fxc};

/// The rows of a tile that pass through workgroup memory together. It is odd, so that threads reading
/// their own runs use different banks.
const WINDOW: u32 = 7;
const ITEMS_PER_THREAD: u32 = 3 * WINDOW;
/// A 32-bit sum does not fit in a status's 30 bits, so it is split over two channels.
const CHANNELS: u32 = 2;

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

/// Running totals of `u32`s, which wrap around. It takes one dispatch, and a byte of scratch for
/// every 168 elements.
///
/// The output may be the input, which is then read twice. Elements past the count are untouched, and
/// a count that the GPU wrote is clamped to the capacity of the smaller buffer.
#[derive(Debug)]
pub struct PrefixSum {
    chain: Chain,
    scan: Kernel,
    publish_sums: Kernel,
    scan_in_place: Kernel,
}

impl PrefixSum {
    /// Compiles the kernels.
    ///
    /// # Errors
    ///
    /// If the options ask for subgroups and the device has none.
    pub fn new(gpu: &Gpu, options: &PrefixSumOptions) -> Result<Self> {
        Self::with_look_back(gpu, options, LookBack::new(gpu, CHANNELS))
    }

    fn with_look_back(gpu: &Gpu, options: &PrefixSumOptions, look_back: LookBack) -> Result<Self> {
        let items = if may_use_fxc(gpu) { ITEMS_PER_THREAD - WINDOW } else { ITEMS_PER_THREAD };
        let chain = Chain::new(gpu, look_back, options.tier, items, "prefix sum total")?;
        let amounts = |buffer| {
            let wgsl = format!("fn amount(index: u32) -> u32 {{ return {buffer}[index]; }}");
            Shader::new("amounts", wgsl).source("tile_sum.wgsl", include_str!("tile_sum.wgsl"))
        };
        let input = amounts("input").read::<u32>("input");
        let publish_sums = chain.shader("sum tiles", include_str!("publish_sums.wgsl"));
        let scan = chain
            .shader("prefix sum", include_str!("prefix_sum.wgsl"))
            .constant("WINDOW", WINDOW)
            .write::<u32>("output")
            .param::<u32>("inclusive");
        Ok(Self {
            scan: Kernel::new(gpu, &scan.clone().include(&input))?,
            publish_sums: Kernel::new(gpu, &publish_sums.include(&input))?,
            scan_in_place: Kernel::new(gpu, &scan.include(&amounts("output")))?,
            chain,
        })
    }

    /// Records `output[i] = input[0] + ... + input[i - 1]` for the first `count` elements.
    ///
    /// # Errors
    ///
    /// If a buffer is too short for a count that the CPU knows, or the count is past
    /// [`MAX_COUNT`](crate::MAX_COUNT).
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
    ///
    /// # Errors
    ///
    /// As for [`exclusive`](Self::exclusive).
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
        &self.chain.total
    }

    fn record(
        &self,
        batch: &mut Batch<'_>,
        input: &Buffer<u32>,
        output: &Buffer<u32>,
        count: Count<'_>,
        inclusive: bool,
    ) -> Result<()> {
        let count = fit(fit(count, input)?, output)?;
        let outputs: &[Arg<'_>] = &[("output", output), ("inclusive", &u32::from(inclusive))];
        batch.stage("prefix sum", |batch| {
            self.chain.record(batch, count, |batch, size, own| {
                let reading = [own, &[("input", input)]].concat();
                if input.raw() != output.raw() {
                    return self.scan.dispatch(batch, size, &[&reading, outputs].concat());
                }
                self.publish_sums.dispatch(batch, size, &reading)?;
                self.scan_in_place.dispatch(batch, size, &[own, outputs].concat())
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use test_support::{FutureExt, gpu};

    use super::*;
    use crate::look_back::faults;
    use crate::support::THREADS;

    #[test]
    fn late_tiles_and_long_searches_give_the_same_sums() {
        let gpu = gpu();
        // More tiles than one search reaches.
        let count = 150 * ITEMS_PER_THREAD * THREADS + 5;
        let amounts: Vec<u32> = (0..count).map(|i| (i % 9973).wrapping_mul(0x9e37_79b1)).collect();
        let input = Buffer::from_slice(&gpu, "input", &amounts).unwrap();
        for look_back in faults::all(LookBack::new(&gpu, CHANNELS)) {
            let sum = PrefixSum::with_look_back(&gpu, &Default::default(), look_back).unwrap();
            let output = Buffer::new(&gpu, "output", count).unwrap();
            gpu.submit(|batch| sum.inclusive(batch, &input, &output, count)).unwrap();
            let expected = amounts.iter().scan(0_u32, |sum, &amount| {
                *sum = sum.wrapping_add(amount);
                Some(*sum)
            });
            assert!(expected.eq(output.read(..).block_on().unwrap()), "{}", look_back.status);
        }
    }
}
