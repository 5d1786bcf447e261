//! The digit that each pass of a sort reads.

use crate::order::Comparison;

/// The widest digit.
pub(super) const DIGIT_BITS: u32 = 8;
const MAX_PASSES: usize = (u64::BITS / DIGIT_BITS) as usize;

/// For each pass, the shift, the flip and the mask that `digit_of` takes, and a word of padding.
pub(super) type DigitTable = [[u32; 4]; MAX_PASSES];

#[derive(Clone, Copy, Debug)]
pub(super) struct Digits {
    pub(super) passes: u32,
    pub(super) each: DigitTable,
    /// The value of the parameter `order`.
    pub(super) order: [u32; 4],
}

impl Digits {
    pub(super) fn new(comparison: &Comparison) -> Self {
        let mut shift = comparison.bits.start;
        let bits = comparison.bits.end - shift;
        // Zero bits still take one pass, in which an argsort makes its indices.
        let passes = bits.div_ceil(DIGIT_BITS).max(1);
        let mut each = DigitTable::default();
        for (pass, digit) in (0..passes).zip(&mut each) {
            // Equal widths give the fewest buckets, and so the longest coalesced writes. Wider digits
            // come first: a pass writes the status of its own channels only, so a wider pass after it
            // would mistake a stale status for a ready one.
            let width = (bits + passes - 1 - pass) / passes;
            let flip = comparison.flip.unbounded_shr(shift).to_le_bytes()[0];
            *digit = [shift, flip.into(), (1 << width) - 1, 0];
            shift += width;
        }
        Self { passes, each, order: comparison.param() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Order;

    #[test]
    fn no_digit_is_wider_than_the_one_before() {
        for bits in 0..=64 {
            let digits =
                Digits::new(&Comparison::new::<u64>(Order::ascending().bits(bits)).unwrap());
            let widths = digits.each.map(|digit| digit[2].count_ones());
            assert!(widths.is_sorted_by(|a, b| a >= b), "{bits} bits: {widths:?}");
            assert_eq!(widths.iter().sum::<u32>(), bits);
        }
    }
}
