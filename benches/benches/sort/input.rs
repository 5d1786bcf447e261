//! The benchmarks' keys, and the check of a sort.

use anyhow::{Result, ensure};
use gpu_core::{Batch, Buffer, Gpu, Kernel, Shader};
use pollster::block_on;

/// A different word for every index.
pub(crate) fn random(index: u32) -> u32 {
    (0..3).fold(index, |word, _| (word ^ word >> 15).wrapping_add(1).wrapping_mul(0x9e37_79b1))
}

/// Keys to sort in place, with their indices as values, and what it takes to put them back.
pub(crate) struct Input {
    pub(crate) gpu: Gpu,
    pub(crate) keys: Buffer<u32>,
    pub(crate) values: Buffer<u32>,
    key: fn(u32) -> u32,
    original: Buffer<u32>,
    restore: Kernel,
}

impl Input {
    pub(crate) fn new(gpu: &Gpu, size: u32, key: fn(u32) -> u32) -> Result<Self> {
        let wgsl = "
            fn main(thread: Thread) {
                if thread.index < thread.count {
                    keys[thread.index] = original[thread.index];
                    values[thread.index] = thread.index;
                }
            }";
        let shader = Shader::new("restore", wgsl).workgroup_size([256]);
        let shader = shader.read::<u32>("original").write::<u32>("keys").write::<u32>("values");
        Ok(Self {
            gpu: gpu.clone(),
            keys: Buffer::new(gpu, "keys", size)?,
            values: Buffer::new(gpu, "values", size)?,
            key,
            original: Buffer::from_slice(gpu, "original", &(0..size).map(key).collect::<Vec<_>>())?,
            restore: Kernel::new(gpu, &shader)?,
        })
    }

    pub(crate) fn size(&self) -> u32 {
        self.keys.capacity()
    }

    pub(crate) fn restore(&self, batch: &mut Batch<'_>) -> gpu_core::Result<()> {
        let Self { original, keys, values, .. } = self;
        self.restore.dispatch(
            batch,
            self.size(),
            &[("original", original), ("keys", keys), ("values", values)],
        )
    }

    /// Fails unless `keys`, and `values` if given, start with the stable sort of `count` items by `bits`.
    pub(crate) fn check(
        &self,
        keys: &Buffer<u32>,
        values: Option<&Buffer<u32>>,
        count: u32,
        bits: u32,
    ) -> Result<()> {
        let keys = block_on(keys.read(..count))?;
        let low = |key: u32| key << (32 - bits);
        let Some(values) = values else {
            let checksum = |sum: u32, key| sum.wrapping_add(random(key));
            let expected = (0..count).map(self.key).fold(0, checksum);
            ensure!(keys.iter().copied().fold(0, checksum) == expected, "keys were lost");
            ensure!(keys.is_sorted_by_key(|&key| low(key)), "the keys are out of order");
            return Ok(());
        };
        // Strictly rising pairs that all come from the input are all of the input.
        let values = block_on(values.read(..count))?;
        let pairs = || keys.iter().zip(&values);
        ensure!(
            pairs().all(|(&key, &from)| from < count && key == (self.key)(from)),
            "pairs were torn"
        );
        let ranks = pairs().map(|(&key, &from)| (low(key), from));
        ensure!(ranks.is_sorted_by(|a, b| a < b), "the pairs are out of order");
        Ok(())
    }
}
