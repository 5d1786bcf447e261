#![doc = include_str!("../README.md")]

mod compact;
mod draw;
mod histogram;
mod key;
mod look_back;
mod order;
mod prefix_sum;
mod radix;
mod reduce;
mod runs;
mod self_test;
mod support;
mod top_k;

pub use gpu_core::{self, Count, Error, Result, Tier};

pub use compact::{Compact, CompactOptions};
pub use draw::{Draw, DrawArguments};
pub use histogram::Histogram;
pub use key::{Key, Scalar, key_functions};
pub use order::Order;
pub use prefix_sum::{PrefixSum, PrefixSumOptions};
pub use radix::{RadixSort, RadixSortOptions, SegmentedSort, sort_slice};
pub use reduce::{MinMax, Reduce};
pub use runs::{RunLength, Runs};
pub use self_test::{FAST_TIER_CHECK, SELF_TEST};
pub use top_k::TopK;

/// The most items that one call takes. The sort keeps two flags beside a count in one word.
pub const MAX_COUNT: u32 = (1 << 30) - 1;
