//! This crate's kernels against known answers.

use gpu_core::self_test::{Check, expect_equal, scrambled};
use gpu_core::{Buffer, Count, Gpu, Result, Shader, Tier};

use crate::support::is_software;
use crate::{Compact, Draw, DrawArguments, Histogram, MinMax, Order, PrefixSum, RadixSort};
use crate::{RadixSortOptions, Reduce, RunLength, Runs, SegmentedSort, TopK, sort_slice};

/// This crate's [self-test](gpu_core::self_test): each primitive, against the CPU.
pub const SELF_TEST: &[Check] = &[
    Check::new("sort of pairs", |gpu| Box::pin(pairs(gpu))),
    Check::new("sort of floats", |gpu| Box::pin(floats(gpu))),
    Check::new("sort of 64-bit keys", |gpu| Box::pin(wide_keys(gpu))),
    Check::new("segmented sort", |gpu| Box::pin(lists(gpu))),
    Check::new("compaction", |gpu| Box::pin(compaction(gpu))),
    Check::new("prefix sums", |gpu| Box::pin(prefix_sums(gpu))),
    Check::new("runs", |gpu| Box::pin(runs(gpu))),
    Check::new("reductions and histogram", |gpu| Box::pin(reductions(gpu))),
    Check::new("top k", |gpu| Box::pin(top_k(gpu))),
];

/// The part of the [`SELF_TEST`] to run when a program starts: the compaction and the sort of pairs,
/// each only if it would use subgroups. Between them they have every kind of subgroup code in these
/// crates. With no subgroups it compiles nothing, and passes.
pub const FAST_TIER_CHECK: Check = Check::new("subgroup tier", |gpu| Box::pin(fast_tier(gpu)));

/// Enough words for tiles to race on a GPU, with a partial last tile.
fn words(gpu: &Gpu) -> Vec<u32> {
    let count = if is_software(gpu) { 20_011 } else { 300_007 };
    (0..count).map(scrambled).collect()
}

async fn fast_tier(gpu: &Gpu) -> Result<()> {
    if Tier::Auto.resolve(gpu)? == Tier::Subgroup {
        compaction(gpu).await?;
        if RadixSort::<u32>::new(gpu, &Default::default())?.tier() == Tier::Subgroup {
            pairs_with(gpu, 16, 32).await?;
        }
    }
    Ok(())
}

/// Each size of tile has kernels of its own. An odd number of passes takes a copy.
async fn pairs(gpu: &Gpu) -> Result<()> {
    pairs_with(gpu, 8, 5).await?;
    pairs_with(gpu, 16, 32).await?;
    // A software adapter never picks the largest tiles, and is slow to compile them.
    if !is_software(gpu) {
        pairs_with(gpu, 32, 24).await?;
    }
    Ok(())
}

async fn pairs_with(gpu: &Gpu, keys_per_thread: u32, bits: u32) -> Result<()> {
    // Half of the keys repeat, so that lanes meet on one digit and stability shows.
    let words = Vec::from_iter(words(gpu).iter().map(|&w| if w >> 31 == 0 { w } else { w % 7 }));
    let keys = Buffer::from_slice(gpu, "keys", &words)?;
    let mut order = Vec::from_iter(0..keys.capacity());
    let values = Buffer::from_slice(gpu, "values", &order)?;
    let options = RadixSortOptions::default().keys_per_thread(keys_per_thread);
    let mut sort = RadixSort::new(gpu, &options)?;
    gpu.submit(|batch| {
        sort.sort_pairs(batch, &keys, &values, keys.capacity(), Order::ascending().bits(bits))
    })?;
    order.sort_by_key(|&index| words[index as usize] << (32 - bits));
    let sorted = Vec::from_iter(order.iter().map(|&index| words[index as usize]));
    let with = format!("with {keys_per_thread} keys a thread");
    expect_equal(format!("the keys, {with}"), &keys.read(..).await?, &sorted)?;
    expect_equal(format!("the values, {with}"), &values.read(..).await?, &order)
}

async fn floats(gpu: &Gpu) -> Result<()> {
    let mut known = Vec::from_iter(words(gpu).iter().map(|&word| word.cast_signed() as f32));
    let mut keys = known.clone();
    known.sort_unstable_by(f32::total_cmp);
    sort_slice(gpu, &mut keys).await?;
    expect_equal("the keys", &keys, &known)
}

async fn wide_keys(gpu: &Gpu) -> Result<()> {
    let join = |two: &[u32]| u64::from(two[0] % 99) << 57 | u64::from(two[1]);
    let mut known = Vec::from_iter(words(gpu).windows(2).map(join));
    let mut keys = known.clone();
    known.sort_unstable();
    sort_slice(gpu, &mut keys).await?;
    expect_equal("the keys", &keys, &known)
}

/// Lists that are empty, short, one piece long, and merged from several pieces.
async fn lists(gpu: &Gpu) -> Result<()> {
    const OFFSETS: [u32; 6] = [0, 0, 7, 200, 3000, 12_001];
    let mut order = Vec::from_iter(0..OFFSETS[5]);
    let key = |&index: &u32| scrambled(index) % 1000;
    let keys = Buffer::from_slice(gpu, "keys", &Vec::from_iter(order.iter().map(key)))?;
    let values = Buffer::from_slice(gpu, "values", &order)?;
    let offsets = Buffer::from_slice(gpu, "offsets", &OFFSETS)?;
    let mut sort = SegmentedSort::new(gpu, Tier::Auto)?;
    gpu.submit(|batch| sort.sort_pairs(batch, &keys, &values, &offsets, 5, Order::ascending()))?;
    for ends in OFFSETS.windows(2) {
        order[ends[0] as usize..ends[1] as usize].sort_by_key(key);
    }
    expect_equal("the keys", &keys.read(..).await?, &Vec::from_iter(order.iter().map(key)))?;
    expect_equal("the values", &values.read(..).await?, &order)
}

async fn compaction(gpu: &Gpu) -> Result<()> {
    let wgsl = "fn key(index: u32) -> u32 {
        return select(0xffffffffu, words[index] >> 8u, words[index] % 3u == 0u);
    }";
    let thirds = Shader::new("thirds", wgsl).read::<u32>("words");
    let compact = Compact::new(gpu, &thirds, &Default::default())?;
    let (arguments, words) = (DrawArguments::new(gpu)?, words(gpu));
    let input = Buffer::from_slice(gpu, "words", &words)?;
    let count = input.capacity();
    let (keys, indices) = (Buffer::new(gpu, "keys", count)?, Buffer::new(gpu, "indices", count)?);
    gpu.submit(|batch| {
        compact.compact(batch, &keys, &indices, count, &[("words", &input)])?;
        arguments.write(batch, Count::on_gpu(compact.count(), 0, count), Draw::instances(6))
    })?;

    let kept = (0..count).filter(|&index| scrambled(index).is_multiple_of(3));
    let (found, known) = (arguments.buffer().read(..2).await?, Vec::from_iter(kept));
    let len = gpu_core::checked_count("the kept items", known.len())?;
    expect_equal("the draw arguments", &found, &[6, len])?;
    expect_equal("the kept indices", &indices.read(..len).await?, &known)?;
    let known = Vec::from_iter(known.into_iter().map(|index| scrambled(index) >> 8));
    expect_equal("the kept keys", &keys.read(..len).await?, &known)
}

async fn prefix_sums(gpu: &Gpu) -> Result<()> {
    let (sums, words) = (PrefixSum::new(gpu, &Default::default())?, words(gpu));
    let input = Buffer::from_slice(gpu, "input", &words)?;
    let exclusive = Buffer::new(gpu, "sums", input.capacity())?;
    gpu.submit(|batch| {
        sums.exclusive(batch, &input, &exclusive, input.capacity())?;
        sums.inclusive(batch, &input, &input, input.capacity()).map(drop)
    })?;
    let mut running = vec![0_u32];
    for word in &words {
        running.push(word.wrapping_add(running[running.len() - 1]));
    }
    expect_equal("the exclusive sums", &exclusive.read(..).await?, &running[..words.len()])?;
    expect_equal("the inclusive sums", &input.read(..).await?, &running[1..])
}

/// Run `i` has the value `i`, and is 2^i long.
async fn runs(gpu: &Gpu) -> Result<()> {
    const RUNS: u32 = 14;
    let input = Buffer::from_slice(gpu, "cells", &Vec::from_iter((1..1 << RUNS).map(u32::ilog2)))?;
    let output = |label| Buffer::new(gpu, label, input.capacity() + 1);
    let (distinct, offsets, lengths) = (output("values")?, output("offsets")?, output("lengths")?);
    let encoder = RunLength::new(gpu)?;
    gpu.submit(|batch| {
        let runs = Runs::new(&distinct, &offsets, &lengths);
        encoder.encode(batch, &input, runs, input.capacity()).map(drop)
    })?;
    expect_equal("the count", &encoder.count().read(..1).await?, &[RUNS])?;
    expect_equal("the values", &distinct.read(..RUNS).await?, &Vec::from_iter(0..RUNS))?;
    let known = Vec::from_iter((0..RUNS).map(|run| 1 << run));
    expect_equal("the lengths", &lengths.read(..RUNS).await?, &known)
}

async fn reductions(gpu: &Gpu) -> Result<()> {
    let bin = Shader::new("bin", "fn bin(index: u32) -> u32 { return words[index] % 7u; }");
    let histogram = Histogram::new(gpu, &bin.read::<u32>("words"))?;
    let (sum, min_max, mut words) = (Reduce::sum(gpu)?, MinMax::new(gpu)?, words(gpu));
    let input = Buffer::from_slice(gpu, "words", &words)?;
    let (total, bins) = (Buffer::new(gpu, "total", 1)?, Buffer::from_slice(gpu, "bins", &[9; 7])?);
    let (extremes, places) = (Buffer::new(gpu, "extremes", 2)?, Buffer::new(gpu, "places", 2)?);
    gpu.submit(|batch| {
        sum.reduce(batch, &input, &total, input.capacity(), &[])?;
        min_max.find(batch, &input, &extremes, &places, input.capacity())?;
        histogram.count(batch, &bins, input.capacity(), &[("words", &input)])
    })?;

    let known = words.iter().copied().fold(0, u32::wrapping_add);
    expect_equal("the sum", &total.read(..).await?, &[known])?;
    let mut known = [0; 7];
    words.iter().for_each(|&word| known[word as usize % 7] += 1);
    expect_equal("the histogram", &bins.read(..).await?, &known)?;
    words.sort_unstable();
    expect_equal("the extremes", &extremes.read(..).await?, &[words[0], words[words.len() - 1]])
}

async fn top_k(gpu: &Gpu) -> Result<()> {
    const K: u32 = 100;
    let (input, mut top) = (Buffer::from_slice(gpu, "words", &words(gpu))?, TopK::new(gpu, K)?);
    let (keys, indices) = (Buffer::new(gpu, "keys", K)?, Buffer::new(gpu, "indices", K)?);
    gpu.submit(|batch| {
        top.select(batch, &input, (&keys, &indices), input.capacity(), Order::ascending()).map(drop)
    })?;
    let mut order = Vec::from_iter(0..input.capacity());
    order.sort_by_key(|&index| scrambled(index));
    expect_equal("the indices", &indices.read(..).await?, &order[..K as usize])
}
