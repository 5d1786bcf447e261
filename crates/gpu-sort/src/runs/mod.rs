//! Run-length encoding.

use std::marker::PhantomData;

use gpu_core::{Arg, Batch, Buffer, Count, Gpu, Kernel, Result, Size, Tier};

use crate::Key;
use crate::compact::Filter;
use crate::support::{Roles, THREADS, fit, fit_offsets, shader, striding_workgroups};

/// Where a [`RunLength`] writes. Elements past the runs are untouched.
#[derive(Clone, Copy, Debug)]
pub struct Runs<'a, K: Key = u32> {
    keys: &'a Buffer<K>,
    offsets: &'a Buffer<u32>,
    lengths: &'a Buffer<u32>,
}

impl<'a, K: Key> Runs<'a, K> {
    /// Run `i` is `lengths[i]` copies of `keys[i]`, at `offsets[i]..offsets[i + 1]` in the input.
    ///
    /// Every key may be a run of its own, so `keys` and `lengths` need room for the input's count, and
    /// `offsets` for one more. A [`SegmentedSort`](crate::SegmentedSort) takes such offsets.
    pub fn new(keys: &'a Buffer<K>, offsets: &'a Buffer<u32>, lengths: &'a Buffer<u32>) -> Self {
        Self { keys, offsets, lengths }
    }
}

/// Finds the runs of neighbouring keys that have the same bits. Of sorted keys, those are the distinct
/// keys and how often each occurs.
#[derive(Debug)]
pub struct RunLength<K: Key = u32> {
    heads: Filter,
    lengths: Kernel,
    key: PhantomData<K>,
}

impl<K: Key> RunLength<K> {
    /// Compiles the kernels.
    ///
    /// # Errors
    ///
    /// If the device refuses a kernel or the scratch.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let heads = Filter::new(gpu, Tier::Auto, "find runs", |shader| {
            let shader = shader.source("heads.wgsl", include_str!("heads.wgsl"));
            let shader = shader.read::<K::Bits>("keys").write::<K::Bits>("run_keys");
            Kernel::new(gpu, &shader.write::<u32>("offsets"))
        })?;
        let lengths = shader("run lengths", include_str!("lengths.wgsl"))
            .read::<u32>("run_count")
            .write::<u32>("offsets")
            .write::<u32>("lengths");
        Ok(Self { heads, lengths: Kernel::new(gpu, &lengths)?, key: PhantomData })
    }

    /// Records encoding the first `count` of `keys` into `runs`, and returns how many runs there are.
    ///
    /// A count that the GPU wrote is clamped to what every buffer has room for.
    ///
    /// # Errors
    ///
    /// If a buffer is too short for the count, is given twice, or is an output and holds the count.
    pub fn encode<'c>(
        &self,
        batch: &mut Batch<'_>,
        keys: &Buffer<K>,
        runs: Runs<'_, K>,
        count: impl Into<Count<'c>>,
    ) -> Result<Count<'_>> {
        let Runs { keys: run_keys, offsets, lengths } = runs;
        let count = fit_offsets(fit(fit(fit(count.into(), keys)?, run_keys)?, lengths)?, offsets)?;
        Roles::new(batch.gpu())
            .add("the runs' keys", run_keys)?
            .add("their offsets", offsets)?
            .add("their lengths", lengths)?
            .add("the number of runs", self.count())?
            .apart_from(count)?
            .add("the keys", keys)?;

        let (keys, run_keys) = (keys.cast::<K::Bits>()?, run_keys.cast::<K::Bits>()?);
        let workgroups = count.max().div_ceil(THREADS).clamp(1, striding_workgroups(batch.gpu()));
        batch.stage("run lengths", |batch| {
            let args: &[Arg<'_>] =
                &[("keys", &keys), ("run_keys", &run_keys), ("offsets", offsets)];
            self.heads.record(batch, count, 0, args)?;
            self.lengths.dispatch(
                batch,
                Size::workgroups_over([workgroups, 1, 1], count),
                &[("run_count", self.count()), ("offsets", offsets), ("lengths", lengths)],
            )
        })?;
        Ok(Count::on_gpu(self.count(), 0, count.max()))
    }

    /// One element: how many runs the latest call found.
    pub fn count(&self) -> &Buffer<u32> {
        self.heads.kept()
    }
}
