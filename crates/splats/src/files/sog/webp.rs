//! Writing lossless WebP (RFC 9649).
//!
//! A SOG's images are tables, not photographs, and their statistics differ widely. So each is coded
//! with whichever of six combinations of transforms suits it. `image-webp`'s encoder has only one.

use super::prefix_code::{Bits, PrefixCode};

/// The longest side of an image.
pub(super) const MAX_SIDE: usize = 16383;
/// A pixel that repeats fewer times than this is written as literals, not as a back-reference.
const SHORTEST_RUN: usize = 3;
const LONGEST_RUN: usize = 4096;
/// The sizes of the five alphabets: green with 24 length codes, red, blue, alpha, and distances.
const ALPHABETS: [usize; 5] = [256 + 24, 256, 256, 256, 40];
/// The distance symbol for the pixel before.
const PREVIOUS_PIXEL: usize = 1;
/// Predictors are chosen for blocks of at most 2⁹ pixels a side.
const BLOCK_BITS: u32 = 9;

const SIGNATURE: u32 = 0x2f;
/// The bits in the header for each side of the image.
const SIDE_BITS: u8 = 14;
const PREDICTOR_TRANSFORM: u32 = 0;
const SUBTRACT_GREEN_TRANSFORM: u32 = 2;

type Pixel = [u8; 4];

#[derive(Clone, Copy)]
enum Predictor {
    Left = 1,
    Above = 2,
}

#[derive(Clone, Copy)]
struct Transforms {
    subtract_green: bool,
    predictor: Option<Predictor>,
}

/// A whole file, from straight RGBA in rows of `width`. No side is 0 or over [`MAX_SIDE`].
pub(super) fn encode(pixels: &[Pixel], width: usize) -> Vec<u8> {
    let predictors = [None, Some(Predictor::Left), Some(Predictor::Above)];
    let choices = [false, true].into_iter().flat_map(|subtract_green| {
        predictors.map(|predictor| Transforms { subtract_green, predictor })
    });
    let coded = choices.map(|transforms| (transforms, transforms.apply(pixels, width)));
    let (transforms, residuals) =
        coded.min_by_key(|(_, residuals)| estimate(residuals)).expect("there are six choices");

    let size =
        [width, pixels.len() / width].map(|side| u32::try_from(side).expect("a side is short"));
    let mut bits = Bits::default();
    bits.put(SIGNATURE, 8);
    size.iter().for_each(|side| bits.put(side - 1, SIDE_BITS));
    bits.flag(pixels.iter().any(|pixel| pixel[3] != u8::MAX));
    // The version.
    bits.put(0, 3);
    transforms.declare(size, &mut bits);
    // No colour cache, and one set of codes for the whole image.
    bits.put(0, 2);
    put_pixels(&residuals, &mut bits);

    let data = bits.finish();
    let padding = &[0][..data.len() % 2];
    let length = |len: usize| u32::try_from(len).expect("an image is under 4 GiB").to_le_bytes();
    let (whole, own) =
        (length(b"WEBPVP8Lsize".len() + data.len() + padding.len()), length(data.len()));
    [b"RIFF", &whole[..], b"WEBPVP8L", &own, &data, padding].concat()
}

impl Transforms {
    fn apply(self, pixels: &[Pixel], width: usize) -> Vec<Pixel> {
        let minus = |a: Pixel, b: Pixel| std::array::from_fn(|i| a[i].wrapping_sub(b[i]));
        let at = |index: usize| {
            let green = if self.subtract_green { pixels[index][1] } else { 0 };
            minus(pixels[index], [green, 0, green, 0])
        };
        let Some(predictor) = self.predictor else { return (0..pixels.len()).map(at).collect() };
        let mut residuals = Vec::with_capacity(pixels.len());
        for start in (0..pixels.len()).step_by(width) {
            // Whatever the predictor, the first row looks left and the first column up.
            let first = start.checked_sub(width).map_or([0, 0, 0, u8::MAX], at);
            let back = if matches!(predictor, Predictor::Above) && start > 0 { width } else { 1 };
            residuals.push(minus(at(start), first));
            residuals.extend((start + 1..start + width).map(|i| minus(at(i), at(i - back))));
        }
        residuals
    }

    /// Each transform is a set bit and its type, and a clear bit ends them.
    fn declare(self, size: [u32; 2], bits: &mut Bits) {
        if self.subtract_green {
            bits.flag(true);
            bits.put(SUBTRACT_GREEN_TRANSFORM, 2);
        }
        if let Some(predictor) = self.predictor {
            bits.flag(true);
            bits.put(PREDICTOR_TRANSFORM, 2);
            bits.put(BLOCK_BITS - 2, 3);
            // An image of each block's predictor, with no colour cache.
            let blocks: u32 = size.iter().map(|side| side.div_ceil(1 << BLOCK_BITS)).product();
            bits.flag(false);
            put_pixels(&vec![[0, predictor as u8, 0, 0]; blocks as usize], bits);
        }
        bits.flag(false);
    }
}

/// An index into [`ALPHABETS`] with a symbol of that alphabet, or raw bits with their number.
enum Token {
    Symbol(usize, usize),
    Raw(u32, u8),
}

#[inline]
fn tokenize(pixels: &[Pixel], mut emit: impl FnMut(Token)) {
    for run in pixels.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(LONGEST_RUN)) {
        let literals = if run.len() > SHORTEST_RUN { 1 } else { run.len() };
        for &[red, green, blue, alpha] in &run[..literals] {
            for (alphabet, value) in [green, red, blue, alpha].into_iter().enumerate() {
                emit(Token::Symbol(alphabet, value.into()));
            }
        }
        if literals < run.len() {
            // WebP codes a length minus 1 as a symbol for its two highest bits, followed by the
            // other bits raw.
            let value = u32::try_from(run.len() - 2).expect("a run is short");
            let extra = u8::try_from(value.ilog2() - 1).expect("a logarithm is small");
            emit(Token::Symbol(0, 256 + 2 * usize::from(extra) + (value >> extra) as usize));
            emit(Token::Raw(value & ((1 << extra) - 1), extra));
            emit(Token::Symbol(4, PREVIOUS_PIXEL));
        }
    }
}

fn count_symbols(pixels: &[Pixel]) -> [Vec<u32>; 5] {
    let mut counts = ALPHABETS.map(|len| vec![0; len]);
    tokenize(pixels, |token| {
        if let Token::Symbol(alphabet, symbol) = token {
            counts[alphabet][symbol] += 1;
        }
    });
    counts
}

/// About how many bits the pixels take.
#[expect(clippy::cast_possible_truncation, reason = "whole bits are enough")]
fn estimate(pixels: &[Pixel]) -> u64 {
    let alphabet = |counts: &Vec<u32>| {
        let total = f64::from(counts.iter().sum::<u32>());
        let used = counts.iter().filter(|&&count| count > 0).map(|&count| f64::from(count));
        // A Huffman code spends at least one bit on a symbol, unless no other is used.
        let bits =
            |count: f64| if count < total { count * (total / count).log2().max(1.0) } else { 0.0 };
        used.map(bits).sum::<f64>()
    };
    count_symbols(pixels).iter().map(alphabet).sum::<f64>() as u64
}

fn put_pixels(pixels: &[Pixel], bits: &mut Bits) {
    let codes = count_symbols(pixels).map(|counts| PrefixCode::declare(&counts, bits));
    tokenize(pixels, |token| match token {
        Token::Symbol(alphabet, symbol) => codes[alphabet].put(symbol, bits),
        Token::Raw(value, len) => bits.put(value, len),
    });
}

#[test]
fn images_of_every_pattern_decode_to_their_pixels() {
    let noise =
        |i: usize| (i as u64 + 1).wrapping_pow(9).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes();
    let patterns: [&dyn Fn(usize) -> Pixel; 6] = [
        &|_| [7, 0, 9, 0],
        &|i| *noise(i).first_chunk().unwrap(),
        &|i| [noise(i)[0], noise(i)[0], noise(i)[0], 255],
        &|i| [i.to_le_bytes()[0], i.to_le_bytes()[1], 0, 255],
        &|i| *noise(i % 600).first_chunk().unwrap(),
        // Runs of many lengths, and counts so uneven that the longest code is reached.
        &|i| [i.isqrt().to_le_bytes()[0], 0, (i / 4 + 1).trailing_zeros().to_le_bytes()[0], 1],
    ];
    for (width, height) in [(1, 1), (1, 9), (5, 1), (600, 520)] {
        for pattern in patterns {
            let pixels: Vec<_> = (0..width * height).map(pattern).collect();
            let image = super::image::Encoded::new("test", encode(&pixels, width)).unwrap();
            assert!(image.decode(crate::files::job::SizeLimit(u64::MAX)).unwrap() == pixels);
        }
    }
}
