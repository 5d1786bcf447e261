//! The bit stream and the prefix codes of lossless WebP (RFC 9649, section 3.7).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const LONGEST_CODE: u8 = 15;
const LONGEST_LENGTH_CODE: u8 = 7;
/// The order in which the lengths of the code-length code are stored.
const LENGTH_ORDER: [usize; 19] =
    [17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// A writer of bits, least significant first.
#[derive(Default)]
pub(super) struct Bits {
    bytes: Vec<u8>,
    pending: u64,
    pending_len: u8,
}

impl Bits {
    /// `value` fits in `len` bits, which are at most 32.
    pub(super) fn put(&mut self, value: u32, len: u8) {
        self.pending |= u64::from(value) << self.pending_len;
        self.pending_len += len;
        if self.pending_len >= 32 {
            self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..4]);
            (self.pending, self.pending_len) = (self.pending >> 32, self.pending_len - 32);
        }
    }

    pub(super) fn flag(&mut self, value: bool) {
        self.put(value.into(), 1);
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.bytes
            .extend_from_slice(&self.pending.to_le_bytes()[..self.pending_len.div_ceil(8).into()]);
        self.bytes
    }
}

/// Each symbol's code word, and its length in bits.
pub(super) struct PrefixCode(Vec<(u32, u8)>);

impl PrefixCode {
    /// Builds the Huffman code for symbols with these counts, and writes its description to `bits`.
    /// If only one symbol is used, it must be below 256.
    pub(super) fn declare(counts: &[u32], bits: &mut Bits) -> Self {
        let mut used = (0..).zip(counts).filter(|&(_, &count)| count > 0).map(|(symbol, _)| symbol);
        let (first, second) = (used.next(), used.next());
        bits.flag(second.is_none());
        if second.is_none() {
            // A "simple" code: one symbol, given in eight bits. Its occurrences then take no bits.
            bits.put(0b10, 2);
            bits.put(first.unwrap_or(0), 8);
            return Self(vec![(0, 0); counts.len()]);
        }
        let code = Self::new(counts, LONGEST_CODE);
        // The code-length code also needs at least two symbols.
        let mut length_counts = [0; LENGTH_ORDER.len()];
        length_counts[..2].fill(1);
        code.0.iter().for_each(|&(_, len)| length_counts[usize::from(len)] += 1);
        let length_code = Self::new(&length_counts, LONGEST_LENGTH_CODE);
        // The number of code-length code lengths is stored less 4. Write all 19, and then a length
        // for every symbol.
        bits.put(19 - 4, 4);
        LENGTH_ORDER.iter().for_each(|&symbol| bits.put(length_code.0[symbol].1.into(), 3));
        bits.flag(false);
        code.0.iter().for_each(|&(_, len)| length_code.put(len.into(), bits));
        code
    }

    pub(super) fn put(&self, symbol: usize, bits: &mut Bits) {
        let (value, len) = self.0[symbol];
        bits.put(value, len);
    }

    /// The canonical code for two symbols or more.
    fn new(counts: &[u32], longest: u8) -> Self {
        // Raising the rarest counts flattens the tree until it fits.
        let mut attempts = (0..u32::BITS).map(|shift| huffman_lengths(counts, 1 << shift));
        let lengths = attempts.find(|lengths| lengths.iter().all(|&len| len <= longest));
        let lengths = lengths.expect("equal counts give a balanced tree");
        let (mut codes, mut next) = (vec![(0, 0); counts.len()], 0u32);
        for len in 1..=longest {
            for (code, _) in codes.iter_mut().zip(&lengths).filter(|&(_, &own)| own == len) {
                *code = (next.reverse_bits() >> (32 - len), len);
                next += 1;
            }
            next <<= 1;
        }
        Self(codes)
    }
}

/// Each symbol's length in a Huffman code, after counts other than 0 are raised to `floor`.
fn huffman_lengths(counts: &[u32], floor: u64) -> Vec<u8> {
    let used = counts.iter().enumerate().filter(|&(_, &count)| count > 0);
    let leaves = used.map(|(symbol, &count)| Reverse((floor.max(count.into()), vec![symbol])));
    let (mut trees, mut lengths) = (BinaryHeap::from_iter(leaves), vec![0; counts.len()]);
    while let (Some(Reverse(a)), Some(Reverse(b))) = (trees.pop(), trees.pop()) {
        let symbols = [a.1, b.1].concat();
        symbols.iter().for_each(|&symbol| lengths[symbol] += 1);
        trees.push(Reverse((a.0 + b.0, symbols)));
    }
    lengths
}
