//! The digits by which top-k narrows its search, the most significant first.

use std::ops::Range;

use crate::histogram::LOCAL_BINS;

/// How many candidates past k may be left for the sort, which is no slower for so few more.
pub(super) const SLACK: u32 = 1 << 14;
const DIGIT_BITS: u32 = LOCAL_BINS.ilog2();

gpu_core::wgsl_struct! {
    /// One digit of a rank, which is an ordered key and then an index.
    #[derive(Debug)]
    pub(super) struct Level {
        /// The bits that the earlier levels have decided.
        known: [u32; 2],
        /// 0 for a digit of the key, and 1 for one of the index.
        word: u32,
        shift: u32,
        mask: u32,
        is_first: u32,
        padding: [u32; 2],
    }

    /// What the levels so far have found.
    #[derive(Debug)]
    pub(super) struct Selection {
        /// The highest rank that shares its decided digits with the k-th.
        last: [u32; 2],
        /// How many items rank below all of those.
        before: u32,
        /// Whether the items up to `last` are few enough to sort.
        is_done: u32,
    }
}

/// The levels for keys compared by `key_bits`, with indices below `count`, and a mask of the bits that
/// a rank can have.
///
/// After the last level, no more than [`SLACK`] indices share the decided digits, even if all keys
/// are equal.
pub(super) fn levels(key_bits: Range<u32>, count: u32) -> (Vec<Level>, [u32; 2]) {
    let index_end = count.next_power_of_two().ilog2().max(SLACK.ilog2());
    let below = |bit| !u32::MAX.unbounded_shl(bit);
    let possible = [below(key_bits.end) & !below(key_bits.start), below(index_end)];
    let (mut levels, mut known) = (Vec::new(), [0; 2]);
    for (word, mut bits) in (0..).zip([key_bits, SLACK.ilog2()..index_end]) {
        // Even with no bits to compare, a first level must reset the selection.
        while !bits.is_empty() || levels.is_empty() {
            let width = DIGIT_BITS.min(bits.end - bits.start);
            bits.end -= width;
            let (shift, mask) = (bits.end % u32::BITS, (1 << width) - 1);
            let is_first = levels.is_empty().into();
            levels.push(Level { known, word, shift, mask, is_first, padding: [0; 2] });
            known[word as usize] |= mask << shift;
        }
    }
    (levels, possible)
}
