//! What to sort by, and the digits that it comes to.

use gpu_core::{Result, check_limit};

use crate::key::sealed::Encoding;

/// The widest digit.
const DIGIT_BITS: u32 = 8;
pub(super) const MAX_PASSES: u32 = u32::BITS / DIGIT_BITS;

/// The direction of a sort and the bits that it compares. The default is ascending by all 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Order {
    descending: bool,
    bits: u32,
}

impl Order {
    /// Smallest key first.
    pub const fn ascending() -> Self {
        Self { descending: false, bits: u32::BITS }
    }

    /// Largest key first. Equal keys still keep their order.
    pub const fn descending() -> Self {
        Self { descending: true, bits: u32::BITS }
    }

    /// Compares only this many bits, from 0 to 32. Every 8 bits, or part of 8, cost one pass.
    ///
    /// They are the lowest bits of a `u32`, the lowest of an `i32` read as two's complement, and the
    /// highest of an `f32`. The other bits may hold anything, and move with their key.
    pub const fn bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }
}

impl Default for Order {
    fn default() -> Self {
        Self::ascending()
    }
}

/// The digit of each pass, as `digit.wgsl` reads it: `((key >> shift) ^ flip) & mask`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Digits {
    pub(super) passes: u32,
    /// The shift, the flip and the mask, then a key whose digit sorts last.
    pub(super) each: [[u32; 4]; MAX_PASSES as usize],
}

impl Digits {
    pub(super) fn new(order: Order, encoding: Encoding) -> Result<Self> {
        let Order { descending, bits } = order;
        check_limit("the number of bits to sort by", bits, "the bits of a key", u32::BITS)?;
        // Even no bits take a pass, in which an argsort makes its indices.
        let passes = bits.div_ceil(DIGIT_BITS).max(1);
        let mut shift =
            if encoding == Encoding::Float { (u32::BITS - bits) % u32::BITS } else { 0 };
        let sign =
            if encoding == Encoding::Unsigned || bits == 0 { 0 } else { 1 << (shift + bits - 1) };
        let flip = if descending { !sign } else { sign };
        let last = match (encoding, descending) {
            (Encoding::Float, true) => u32::MAX,
            _ => !flip,
        };
        let mut each = [[0; 4]; MAX_PASSES as usize];
        for (pass, digit) in (0..passes).zip(&mut each) {
            // Digits of even width have the fewest buckets, and so the longest runs to write.
            // The wider ones come first: a pass updates the status of its own digits only, and the
            // next would take a stale one for its own.
            let width = (bits + passes - 1 - pass) / passes;
            *digit = [shift, flip >> shift, (1 << width) - 1, last];
            shift += width;
        }
        Ok(Self { passes, each })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_digit_is_wider_than_the_one_before() {
        for bits in 0..=32 {
            let digits = Digits::new(Order::ascending().bits(bits), Encoding::Unsigned).unwrap();
            let widths = digits.each.map(|digit| digit[2].count_ones());
            assert!(widths.is_sorted_by(|a, b| a >= b), "{bits} bits: {widths:?}");
            assert_eq!(widths.iter().sum::<u32>(), bits);
        }
    }
}
