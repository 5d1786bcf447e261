//! Frames as a GIF that loops.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use color_quant::NeuQuant;

use super::FRAME_RATE;

/// Only one frame in this many is kept: viewers slow down a GIF that is much faster.
const EVERY: u32 = 2;
/// The transparent palette index, for a pixel that keeps its colour from the frame before. Runs of
/// these keep the file small.
const UNCHANGED: u8 = 255;
/// A pixel counts as unchanged while every channel is within this of the colour already shown.
const TOLERANCE: u8 = 4;

/// NeuQuant learns its palette from one pixel in this many.
const PALETTE_SAMPLING: i32 = 3;

pub(super) struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    size: [u16; 2],
    /// What a viewer shows after the last frame.
    shown: Vec<Option<[u8; 3]>>,
}

impl<W: Write> Animation<W> {
    pub(super) fn new(writer: W, size: [u32; 2]) -> Result<Self> {
        let [width, height] =
            size.map(|side| u16::try_from(side).context("a GIF has at most 65,535 pixels a side"));
        let size = [width?, height?];
        let mut encoder = gif::Encoder::new(writer, size[0], size[1], &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, size, shown: Vec::new() })
    }

    pub(super) fn keeps(&self, number: u32) -> bool {
        number.is_multiple_of(EVERY)
    }

    /// Adds frame `number` of the simulation, in a palette of its own.
    pub(super) fn add(&mut self, number: u32, rgba: &[u8]) -> Result<()> {
        let pixels = rgba.as_chunks::<4>().0;
        let [width, height] = self.size;
        ensure!(
            pixels.len() == usize::from(width) * usize::from(height),
            "a frame has another size"
        );
        self.shown.resize(pixels.len(), None);
        let stays = |pixel: &[u8; 4], shown: &Option<[u8; 3]>| {
            shown.is_some_and(|shown| {
                shown.iter().zip(pixel).all(|(a, b)| a.abs_diff(*b) <= TOLERANCE)
            })
        };
        let changed = pixels.iter().zip(&self.shown).filter(|(pixel, shown)| !stays(pixel, shown));
        let changed: Vec<_> = changed.flat_map(|(pixel, _)| *pixel).collect();
        let quantizer = NeuQuant::new(PALETTE_SAMPLING, UNCHANGED.into(), &changed);
        let mut palette = quantizer.color_map_rgb();
        palette.extend([0; 3]);
        let index = |(pixel, shown): (&[u8; 4], &mut Option<[u8; 3]>)| {
            if stays(pixel, shown) {
                return UNCHANGED;
            }
            let index = quantizer.index_of(pixel);
            *shown = Some(palette.as_chunks().0[index]);
            u8::try_from(index).expect("the palette has 255 colours")
        };
        let indices: Vec<_> = pixels.iter().zip(&mut self.shown).map(index).collect();
        // Delays are whole hundredths of a second. Rounding each frame's start, not its length,
        // keeps the total right.
        let start = |number: u32| u64::from(number) * 100 / u64::from(FRAME_RATE);
        let frame = gif::Frame {
            delay: (start(number.saturating_add(EVERY)) - start(number)).try_into()?,
            dispose: gif::DisposalMethod::Keep,
            ..gif::Frame::from_palette_pixels(width, height, indices, palette, Some(UNCHANGED))
        };
        Ok(self.encoder.write_frame(&frame)?)
    }

    pub(super) fn finish(self) -> Result<()> {
        Ok(self.encoder.into_inner()?.flush()?)
    }
}
