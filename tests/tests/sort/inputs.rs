//! Keys in the patterns that trouble a radix sort.

#[derive(Clone, Copy, Debug)]
pub(crate) enum Pattern {
    Random,
    AllEqual,
    FewDistinct,
    Sorted,
    Reversed,
    AllOnes,
    /// Zeros, infinities, NaNs and subnormals of both signs, which are the integers' extremes too.
    Extremes,
}

impl Pattern {
    pub(crate) const ALL: [Self; 7] = [
        Self::Random,
        Self::AllEqual,
        Self::FewDistinct,
        Self::Sorted,
        Self::Reversed,
        Self::AllOnes,
        Self::Extremes,
    ];

    pub(crate) fn keys(self, len: u32, seed: u32) -> Vec<u32> {
        const MAGNITUDES: [u32; 6] = [0, 1, 0x3f80_0000, 0x7f80_0000, 0x7f80_0001, 0x7fff_ffff];
        let random = |index: u32| mix(index ^ mix(seed));
        let step = u32::MAX / len.max(1);
        let key = |index| match self {
            Self::Random => random(index),
            Self::AllEqual => random(0),
            Self::FewDistinct => random(random(index) % 5),
            Self::Sorted => index * step,
            Self::Reversed => !(index * step),
            Self::AllOnes => u32::MAX,
            Self::Extremes => MAGNITUDES[random(index) as usize % 6] | random(!index) << 31,
        };
        (0..len).map(key).collect()
    }
}

fn mix(word: u32) -> u32 {
    (0..3).fold(word, |word, _| (word ^ word >> 15).wrapping_add(1).wrapping_mul(0x9e37_79b1))
}

/// 0, 1, and either side of each boundary.
pub(crate) fn sizes_around(boundaries: &[u32]) -> Vec<u32> {
    [0, 1].into_iter().chain(boundaries.iter().flat_map(|&at| at - 1..=at + 1)).collect()
}
