//! Where a texel lies in its texture, and the rectangles that a run of texels covers.
//!
//! Texels fill short rows, rows fill upright strips, and strips stand side by side in layers.
//! Rectangles count their rows straight through the strips, and are cut to fit one. `layout.wgsl`
//! is the shaders' side of this.

use std::ops::Range;

use gpu_core::wgpu::{Extent3d, Limits, Origin3d};

/// Texels in a row. GPUs keep textures in small 2D blocks, which 32 neighbouring threads move whole
/// only if they span two rows or more. On NVIDIA's Hopper, rows of 8 and 16 keep up with a buffer
/// and every longer row is slower; 16 needs less padding in uploads and reads.
pub(crate) const WIDTH: u32 = 16;

/// Strips in a layer. A texture one strip wide would be padded out to the GPU's tile width, and
/// would reach the limit on layers early.
pub(crate) const STRIPS: u32 = 8;

/// Strips start at this height. Each costs a command in a copy, so they should not be short.
const MIN_HEIGHT: u32 = 512;

/// Strips get taller only once there are this many layers, so that little of the last is spare.
const LAYERS: u32 = 32;

/// The shape of the textures that hold some number of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) size: Extent3d,
    /// A row's strip is `row >> strip_shift`.
    pub(crate) strip_shift: u32,
}

/// Some columns of consecutive rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rect {
    pub(crate) x: u32,
    pub(crate) row: u32,
    pub(crate) width: u32,
    pub(crate) rows: u32,
}

impl Layout {
    /// The most texels that a texture can hold.
    pub(crate) fn max_texels(limits: &Limits) -> u64 {
        let layer = u64::from(WIDTH * STRIPS) * u64::from(tallest_strip(limits));
        layer * u64::from(limits.max_texture_array_layers)
    }

    /// `texels` is at most [`max_texels`](Self::max_texels).
    pub(crate) fn new(texels: u32, limits: &Limits) -> Self {
        let texels = texels.max(1);
        let rows = texels.div_ceil(WIDTH);
        let most_strips = STRIPS * limits.max_texture_array_layers.clamp(1, LAYERS);
        let height = rows.div_ceil(most_strips).next_power_of_two();
        let height = height.max(MIN_HEIGHT).min(tallest_strip(limits));
        let strips = rows.div_ceil(height);
        let size = Extent3d {
            width: texels.min(WIDTH) * strips.min(STRIPS),
            height: rows.min(height),
            depth_or_array_layers: strips.div_ceil(STRIPS),
        };
        Self { size, strip_shift: height.ilog2() }
    }

    pub(crate) fn origin(&self, rect: Rect) -> Origin3d {
        let (strip, y) = (rect.row >> self.strip_shift, rect.row % (1 << self.strip_shift));
        Origin3d { x: strip % STRIPS * WIDTH + rect.x, y, z: strip / STRIPS }
    }

    /// The rectangles that `texels` cover, in order, each within one strip.
    pub(crate) fn rects(self, texels: Range<u32>) -> impl Iterator<Item = Rect> {
        let mut at = texels.start;
        std::iter::from_fn(move || {
            let left = texels.end.checked_sub(at).filter(|&left| left > 0)?;
            let (x, row) = (at % WIDTH, at / WIDTH);
            let width = left.min(WIDTH - x);
            let rows = if width < WIDTH { 1 } else { self.rows_at(row, left / WIDTH) };
            at += width * rows;
            Some(Rect { x, row, width, rows })
        })
    }

    /// Pairs of equal rectangles, source first, that move `texels` of `source` to `at` onwards.
    pub(crate) fn moves(self, at: u32, source: Self, texels: Range<u32>) -> Vec<(Rect, Rect)> {
        let mut moves = Vec::new();
        for whole in self.rects(at..at + (texels.end - texels.start)) {
            // Unless the two starts share a column, a row here straddles two rows of the source.
            let start = whole.first_texel() - at + texels.start;
            let cut = whole.width.min(WIDTH - start % WIDTH);
            for (skip, width) in [(0, cut), (cut, whole.width - cut)] {
                let mut done = 0;
                while width > 0 && done < whole.rows {
                    let (x, row) = ((start + skip) % WIDTH, (start + skip) / WIDTH + done);
                    let rows = source.rows_at(row, whole.rows - done);
                    let to = Rect { x: whole.x + skip, row: whole.row + done, width, rows };
                    moves.push((Rect { x, row, width, rows }, to));
                    done += rows;
                }
            }
        }
        moves
    }

    /// How many of `wanted` rows from `row` on fit one rectangle.
    fn rows_at(&self, row: u32, wanted: u32) -> u32 {
        let height = 1 << self.strip_shift;
        wanted.min(height - row % height)
    }
}

impl Rect {
    pub(crate) fn first_texel(self) -> u32 {
        self.row * WIDTH + self.x
    }

    pub(crate) fn extent(self) -> Extent3d {
        Extent3d { width: self.width, height: self.rows, depth_or_array_layers: 1 }
    }
}

fn tallest_strip(limits: &Limits) -> u32 {
    1 << limits.max_texture_dimension_2d.max(1).ilog2()
}
