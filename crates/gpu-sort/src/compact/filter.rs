//! The kernel behind compaction, run-length encoding and top-k.

use gpu_core::{Arg, Batch, Buffer, Count, Gpu, Kernel, Result, Shader, Tier};

use crate::look_back::{Chain, LookBack};
use crate::support::ballot;

/// At most 32, so that a tile has no more words of flags than threads.
const ITEMS_PER_THREAD: u32 = 16;

/// A stable, single-pass compaction, generic over how items are tested and stored.
#[derive(Debug)]
pub(crate) struct Filter {
    chain: Chain,
    kernel: Kernel,
}

impl Filter {
    /// `build` adds the two functions that `compact.wgsl` calls to a shader, and compiles it.
    pub(crate) fn new(
        gpu: &Gpu,
        tier: Tier,
        label: &str,
        build: impl FnOnce(Shader) -> Result<Kernel>,
    ) -> Result<Self> {
        Self::with_look_back(gpu, tier, label, LookBack::new(gpu, 1), build)
    }

    fn with_look_back(
        gpu: &Gpu,
        tier: Tier,
        label: &str,
        look_back: LookBack,
        build: impl FnOnce(Shader) -> Result<Kernel>,
    ) -> Result<Self> {
        let mark = match tier.resolve(gpu)? {
            Tier::Subgroup => ballot(gpu).source("mark", include_str!("mark_subgroup.wgsl")),
            _ => Shader::new("mark", include_str!("mark_portable.wgsl")),
        };
        let chain = Chain::new(gpu, look_back, tier, ITEMS_PER_THREAD, "compacted count")?;
        let shader = chain.shader(label, include_str!("compact.wgsl")).include(&mark);
        Ok(Self { kernel: build(shader.param::<u32>("invalid_key"))?, chain })
    }

    /// `args` fills the slots that `build` added.
    pub(crate) fn record(
        &self,
        batch: &mut Batch<'_>,
        count: Count<'_>,
        invalid_key: u32,
        args: &[Arg<'_>],
    ) -> Result<()> {
        self.chain.record(batch, count, |batch, size, own| {
            self.kernel.dispatch(
                batch,
                size,
                &[own, &[("invalid_key", &invalid_key)], args].concat(),
            )
        })
    }

    /// One element: how many items the latest call kept.
    pub(crate) fn kept(&self) -> &Buffer<u32> {
        &self.chain.total
    }

    pub(crate) fn byte_len(&self) -> u64 {
        self.chain.byte_len()
    }
}

#[cfg(test)]
mod tests {
    use test_support::{FutureExt, gpu};

    use super::*;
    use crate::look_back::faults;
    use crate::support::THREADS;

    #[test]
    fn late_tiles_and_long_searches_keep_the_same_items() {
        const WGSL: &str = "
            fn key_(index: u32) -> u32 { return index * index % 7u; }
            fn keep_(place: u32, index: u32, key: u32) { kept[place] = index; }";
        let gpu = gpu();
        // More tiles than one search reaches.
        let count = 150 * ITEMS_PER_THREAD * THREADS + 5;
        let expected: Vec<u32> = (0..count).filter(|&i| i.wrapping_mul(i) % 7 != 2).collect();
        for look_back in faults::all(LookBack::new(&gpu, 1)) {
            let filter = Filter::with_look_back(&gpu, Tier::Auto, "test", look_back, |shader| {
                Kernel::new(&gpu, &shader.source("test", WGSL).write::<u32>("kept"))
            })
            .unwrap();
            let kept = Buffer::<u32>::new(&gpu, "kept", count).unwrap();
            gpu.submit(|batch| filter.record(batch, count.into(), 2, &[("kept", &kept)])).unwrap();
            let found = filter.kept().read(..).block_on().unwrap()[0];
            assert!(kept.read(..found).block_on().unwrap() == expected, "{}", look_back.status);
        }
    }
}
