#![doc = include_str!("../README.md")]

mod compact;
mod draw;
mod key;
mod prefix_sum;
mod radix;
mod spans;

pub use gpu_core::{self, Count, Error, Result, Tier};

pub use compact::{Compact, CompactOptions};
pub use draw::{Draw, DrawArguments};
pub use key::{Key, key_functions};
pub use prefix_sum::{PrefixSum, PrefixSumOptions};
pub use radix::{Order, RadixSort, RadixSortOptions, sort_slice};

/// The most items that one call takes. The sort keeps two flags beside a count in one word.
pub const MAX_COUNT: u32 = (1 << 30) - 1;

fn check_count(count: Count<'_>) -> Result<()> {
    gpu_core::check_limit("the number of items", count.max(), "gpu_sort::MAX_COUNT", MAX_COUNT)
}

/// Holds a count that the GPU wrote to the capacity of `buffer`, and checks any other against it.
fn fit<'c>(count: Count<'c>, buffer: &gpu_core::Buffer<u32>) -> Result<Count<'c>> {
    match count.word() {
        Some((counts, word)) => Ok(Count::on_gpu(counts, word, count.max().min(buffer.capacity()))),
        None => gpu_core::check_range(buffer, ..count.max(), buffer.capacity()).map(|_| count),
    }
}

/// Declares `ballot_`, for the subgroup tier.
fn ballot(gpu: &gpu_core::Gpu) -> gpu_core::Shader {
    gpu_core::Shader::new("ballot.wgsl", include_str!("ballot.wgsl"))
        .constant("WIDE_SUBGROUPS_", gpu.info().subgroup_max_size > 32)
}
