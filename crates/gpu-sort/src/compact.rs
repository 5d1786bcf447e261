//! Stream compaction by a user's key function.

use gpu_core::{Arg, Batch, Buffer, Count, Gpu, Kernel, Result, Shader, Tier};

use crate::spans::Spans;
use crate::{ballot, fit, key_functions};

/// At most 32, so that a tile has no more words of flags than threads.
const ITEMS_PER_THREAD: u32 = 16;

/// Calls the user's function from where no local name can hide it.
const ADAPTER: &str = "
fn key_(index: u32) -> u32 { return key(index); }
fn amount_(index: u32) -> u32 { return u32(key(index) != params.invalid_key); }";

/// How a [`Compact`] is built.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct CompactOptions {
    tier: Tier,
}

impl CompactOptions {
    /// Picks the code path. Every tier gives the same results.
    pub fn tier(mut self, tier: Tier) -> Self {
        self.tier = tier;
        self
    }
}

/// Computes a key for each index, and keeps the keys that are valid, with their indices.
///
/// The input order is kept, so a stable sort afterwards gives the same order as sorting everything.
#[derive(Debug)]
pub struct Compact {
    spans: Spans,
    reduce: Kernel,
    scatter: Kernel,
    invalid_key: u32,
}

impl Compact {
    /// Compiles the kernels around `key`, which has any slots that it needs and this function:
    ///
    /// ```wgsl
    /// fn key(index: u32) -> u32
    /// ```
    ///
    /// It can call the [`key_functions`], and `params.invalid_key` is the key that drops an item. It is
    /// called more than once for an index and must give the same key each time. The compaction
    /// itself binds four storage buffers, of the eight that default limits allow.
    pub fn new(gpu: &Gpu, key: &Shader, options: &CompactOptions) -> Result<Self> {
        let key =
            key_functions().include(key).source("compact", ADAPTER).param::<u32>("invalid_key");
        let mark = match options.tier.resolve(gpu)? {
            Tier::Subgroup => ballot(gpu).source("mark", include_str!("mark_subgroup.wgsl")),
            _ => Shader::new("mark", include_str!("mark_portable.wgsl")),
        };
        let spans = Spans::new(gpu, options.tier, ITEMS_PER_THREAD, "compacted count")?;
        let scatter = spans
            .shader("compact", include_str!("compact.wgsl"))
            .include(&mark)
            .include(&key)
            .write::<u32>("keys_")
            .write::<u32>("indices_")
            .write::<u32>("count_");
        Ok(Self {
            reduce: Kernel::new(gpu, &spans.reduce_shader("count kept", &key))?,
            scatter: Kernel::new(gpu, &scatter)?,
            invalid_key: u32::MAX,
            spans,
        })
    }

    /// The key that drops an item. It starts as all ones.
    pub fn invalid_key(&self) -> u32 {
        self.invalid_key
    }

    /// Changes that key for the calls recorded from now on.
    pub fn set_invalid_key(&mut self, key: u32) {
        self.invalid_key = key;
    }

    /// Records compacting the indices below `count` into the start of `keys` and `indices`, and
    /// returns how many were kept. `args` fills the slots of the key function.
    ///
    /// Both buffers need room for `count` elements; a count that the GPU wrote is held to the capacity
    /// of the smaller. Elements past the kept ones are untouched.
    pub fn compact<'c>(
        &self,
        batch: &mut Batch<'_>,
        keys: &Buffer<u32>,
        indices: &Buffer<u32>,
        count: impl Into<Count<'c>>,
        args: &[Arg<'_>],
    ) -> Result<Count<'_>> {
        let count = fit(fit(count.into(), keys)?, indices)?;
        let size = self.spans.size(count)?;
        let shared: &[Arg<'_>] = &[("sums_", &self.spans.sums), ("invalid_key", &self.invalid_key)];
        let outputs: &[Arg<'_>] =
            &[("keys_", keys), ("indices_", indices), ("count_", self.count())];
        let all = [shared, args, outputs].concat();
        batch.stage("compact", |batch| {
            self.reduce.dispatch(batch, size, &all[..all.len() - outputs.len()])?;
            self.scatter.dispatch(batch, size, &all)
        })?;
        Ok(Count::on_gpu(self.count(), 0, count.max()))
    }

    /// One element: how many items the latest call kept.
    pub fn count(&self) -> &Buffer<u32> {
        &self.spans.total
    }
}
