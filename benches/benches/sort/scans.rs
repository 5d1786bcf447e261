//! The prefix sum and compaction.

use anyhow::{Result, ensure};
use gpu_core::{Arg, Batch, Buffer, Shader};
use gpu_sort::{Compact, PrefixSum};
use pollster::block_on;
use resident_benches::Suite;

use crate::input::random;

pub(crate) fn prefix_sum(suite: &mut Suite, size: u32) -> Result<()> {
    let gpu = suite.gpu();
    let amounts: Vec<u32> = (0..size).map(random).collect();
    let (input, output) =
        (Buffer::from_slice(&gpu, "input", &amounts)?, Buffer::new(&gpu, "output", size)?);
    let sum = PrefixSum::new(&gpu, &Default::default())?;
    let work = |batch: &mut Batch<'_>| sum.exclusive(batch, &input, &output, size);

    gpu.submit(work)?;
    let expected = amounts
        .iter()
        .scan(0_u32, |sum, &amount| Some(std::mem::replace(sum, sum.wrapping_add(amount))));
    ensure!(expected.eq(block_on(output.read(..))?), "the prefix sum is wrong");
    suite.time_gpu(("scan", size.into(), "resident"), &gpu, |_| Ok(()), work).map(drop)
}

/// Keeps the even keys, which are half of them. `compact` writes their indices too.
pub(crate) fn compact(suite: &mut Suite, case: &str, size: u32) -> Result<()> {
    let has_indices = case == "compact";
    let gpu = suite.gpu();
    let source = Buffer::from_slice(&gpu, "source", &(0..size).map(random).collect::<Vec<_>>())?;
    let (keys, indices) = (Buffer::new(&gpu, "keys", size)?, Buffer::new(&gpu, "indices", size)?);
    let wgsl = "fn key(index: u32) -> u32 { return select(~0u, source[index], source[index] % 2u == 0u); }";
    let compact =
        Compact::new(&gpu, &Shader::new("even", wgsl).read::<u32>("source"), &Default::default())?;
    let work = |batch: &mut Batch<'_>| {
        let args: &[Arg<'_>] = &[("source", &source)];
        match has_indices {
            true => compact.compact(batch, &keys, &indices, size, args).map(drop),
            false => compact.compact_keys(batch, &keys, size, args).map(drop),
        }
    };

    gpu.submit(work)?;
    let kept = block_on(compact.count().read(..))?[0];
    let expected = || (0..size).filter(|&index| random(index).is_multiple_of(2));
    ensure!(expected().map(random).eq(block_on(keys.read(..kept))?), "the kept keys are wrong");
    if has_indices {
        ensure!(expected().eq(block_on(indices.read(..kept))?), "the kept indices are wrong");
    }
    suite.time_gpu((case, size.into(), "resident"), &gpu, |_| Ok(()), work).map(drop)
}
