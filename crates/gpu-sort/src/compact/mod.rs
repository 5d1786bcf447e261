//! Stream compaction by a user's key function.

mod filter;

use gpu_core::{Arg, Batch, Buffer, Count, Gpu, Result, Shader, Tier};

use crate::key_functions;
use crate::support::{UserFunctions, fit};
pub(crate) use filter::Filter;

const KEEP: &str = "
fn keep_(place: u32, index: u32, key: u32) {
    keys_[place] = key;
    if params.has_indices_ != 0u { indices_[place] = index; }
}";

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

/// Computes a key for each index, and keeps the keys that are valid, with or without their indices.
///
/// The input order is kept, so a stable sort afterwards gives the same order as sorting everything.
#[derive(Debug)]
pub struct Compact {
    filter: Filter,
    invalid_key: u32,
    /// Fills the slot of the indices where there are none.
    no_indices: Buffer<u32>,
}

impl Compact {
    /// Compiles the kernels around `key`, which has any slots that it needs and this function:
    ///
    /// ```wgsl
    /// fn key(index: u32) -> u32
    /// ```
    ///
    /// It can call the [`key_functions`], and `params.invalid_key` is the key that drops an item. It may
    /// be called more than once for an index and must give the same key each time. The compaction
    /// itself binds four storage buffers, of the eight that default limits allow.
    ///
    /// # Errors
    ///
    /// If the WGSL does not compile, lacks that function or binds too many buffers, or if the options
    /// ask for subgroups and the device has none.
    pub fn new(gpu: &Gpu, key: &Shader, options: &CompactOptions) -> Result<Self> {
        let key = UserFunctions {
            shader: key,
            signatures: "`fn key(index: u32) -> u32`",
            calls: "fn key_(index: u32) -> u32 { return key(index); }",
        };
        let filter = Filter::new(gpu, options.tier, "compact", |shader| {
            let shader = shader.include(&key_functions()).source("keep", KEEP);
            let shader = shader.write::<u32>("keys_").write::<u32>("indices_");
            key.kernel(gpu, shader.param::<u32>("has_indices_"))
        })?;
        Ok(Self { filter, invalid_key: u32::MAX, no_indices: Buffer::new(gpu, "no indices", 1)? })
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
    /// Both buffers need room for `count` elements; a count that the GPU wrote is clamped to the capacity
    /// of the smaller. Elements past the kept ones are untouched.
    ///
    /// # Errors
    ///
    /// If a buffer has no room for a `count` that the CPU knows or is given twice, `args` does not fill
    /// the slots, or the count is past [`MAX_COUNT`](crate::MAX_COUNT).
    pub fn compact<'c>(
        &self,
        batch: &mut Batch<'_>,
        keys: &Buffer<u32>,
        indices: &Buffer<u32>,
        count: impl Into<Count<'c>>,
        args: &[Arg<'_>],
    ) -> Result<Count<'_>> {
        self.record(batch, keys, Some(indices), count.into(), args)
    }

    /// As [`compact`](Self::compact), for the keys alone.
    ///
    /// # Errors
    ///
    /// If `keys` has no room for a `count` that the CPU knows, or `args` does not fill the slots.
    pub fn compact_keys<'c>(
        &self,
        batch: &mut Batch<'_>,
        keys: &Buffer<u32>,
        count: impl Into<Count<'c>>,
        args: &[Arg<'_>],
    ) -> Result<Count<'_>> {
        self.record(batch, keys, None, count.into(), args)
    }

    /// One element: how many items the latest call kept.
    pub fn count(&self) -> &Buffer<u32> {
        self.filter.kept()
    }

    fn record(
        &self,
        batch: &mut Batch<'_>,
        keys: &Buffer<u32>,
        indices: Option<&Buffer<u32>>,
        count: Count<'_>,
        args: &[Arg<'_>],
    ) -> Result<Count<'_>> {
        let count = indices.into_iter().try_fold(fit(count, keys)?, fit)?;
        let outputs: &[Arg<'_>] = &[
            ("keys_", keys),
            ("indices_", indices.unwrap_or(&self.no_indices)),
            ("has_indices_", &u32::from(indices.is_some())),
        ];
        let args = [args, outputs].concat();
        batch
            .stage("compact", |batch| self.filter.record(batch, count, self.invalid_key, &args))?;
        Ok(Count::on_gpu(self.count(), 0, count.max()))
    }
}
