//! Where a texel lies in its texture, and the rectangles that a run of texels covers.
//!
//! Consecutive texels fill a row of [`WIDTH`], consecutive rows fill a vertical strip from the top
//! down, and [`STRIPS`] strips stand side by side in each layer. Rows are numbered on from one
//! strip to the next. `layout.wgsl` computes the same coordinates in shaders.

use std::ops::Range;

use gpu_core::wgpu::{Extent3d, Limits, Origin3d};

/// Texels in a row. GPUs store textures in small 2D tiles, and 32 neighbouring threads access whole
/// tiles only if they span two rows or more. On NVIDIA's Hopper, rows of 8 and 16 are as fast as a
/// buffer and every longer row is slower; of the two, 16 needs less padding in uploads and reads.
pub(crate) const WIDTH: u32 = 16;

/// Strips in a layer. A texture one strip wide would be padded out to the GPU's tile width, and
/// would reach the limit on layers early.
pub(crate) const STRIPS: u32 = 8;

/// The least height of a full strip. A copy takes a command for each strip, so short strips are
/// slow.
const MIN_HEIGHT: u32 = 512;

/// Strips get taller only once there would be more layers than this. With many short layers, the
/// unused part of the last one is a small share of the texture.
const PREFERRED_MAX_LAYERS: u32 = 32;

/// The shape of the textures that hold some number of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) size: Extent3d,
    /// A row's strip is `row >> strip_shift`.
    pub(crate) strip_shift: u32,
}

/// A rectangle of texels within one strip. `x` counts from the strip's left edge, and `row` from
/// the first row of the first strip.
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
        let layer = u64::from(WIDTH * STRIPS) * u64::from(max_strip_height(limits));
        layer * u64::from(limits.max_texture_array_layers)
    }

    /// The layout for `texels` texels, which must be at most [`max_texels`](Self::max_texels).
    pub(crate) fn new(texels: u32, limits: &Limits) -> Self {
        let texels = texels.max(1);
        let rows = texels.div_ceil(WIDTH);
        let max_strips = STRIPS * limits.max_texture_array_layers.clamp(1, PREFERRED_MAX_LAYERS);
        let height = rows.div_ceil(max_strips).next_power_of_two();
        let height = height.max(MIN_HEIGHT).min(max_strip_height(limits));
        let strips = rows.div_ceil(height);
        let size = Extent3d {
            width: texels.min(WIDTH) * strips.min(STRIPS),
            height: rows.min(height),
            depth_or_array_layers: strips.div_ceil(STRIPS),
        };
        Self { size, strip_shift: height.ilog2() }
    }

    /// The texture coordinates of the rectangle's first texel.
    pub(crate) fn origin(&self, rect: Rect) -> Origin3d {
        let (strip, y) = (rect.row >> self.strip_shift, rect.row % (1 << self.strip_shift));
        Origin3d { x: strip % STRIPS * WIDTH + rect.x, y, z: strip / STRIPS }
    }

    /// The rectangles that `texels` cover, in order, each within one strip.
    pub(crate) fn rects(self, texels: Range<u32>) -> impl Iterator<Item = Rect> {
        let mut at = texels.start;
        std::iter::from_fn(move || {
            let remaining = texels.end.checked_sub(at).filter(|&remaining| remaining > 0)?;
            let (x, row) = (at % WIDTH, at / WIDTH);
            let width = remaining.min(WIDTH - x);
            let rows =
                if width < WIDTH { 1 } else { self.rows_within_strip(row, remaining / WIDTH) };
            at += width * rows;
            Some(Rect { x, row, width, rows })
        })
    }

    /// The source and destination rectangles of the copies that take `texels` of `source` to texel
    /// `at` onwards of this layout.
    pub(crate) fn copy_rects(self, at: u32, source: Self, texels: Range<u32>) -> Vec<(Rect, Rect)> {
        let mut pairs = Vec::new();
        for target in self.rects(at..at + (texels.end - texels.start)) {
            // Unless both ranges start at the same x, each target row takes its texels from two
            // source rows, so it is copied in a left and a right part.
            let start = target.first_texel() - at + texels.start;
            let first_width = target.width.min(WIDTH - start % WIDTH);
            for (skip, width) in [(0, first_width), (first_width, target.width - first_width)] {
                let mut rows_done = 0;
                while width > 0 && rows_done < target.rows {
                    let (x, row) = ((start + skip) % WIDTH, (start + skip) / WIDTH + rows_done);
                    let rows = source.rows_within_strip(row, target.rows - rows_done);
                    let to = Rect { x: target.x + skip, row: target.row + rows_done, width, rows };
                    pairs.push((Rect { x, row, width, rows }, to));
                    rows_done += rows;
                }
            }
        }
        pairs
    }

    /// How many of `wanted` rows, from `row` on, come before the end of the strip.
    fn rows_within_strip(&self, row: u32, wanted: u32) -> u32 {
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

/// The largest power of two that the device allows as a texture's height.
fn max_strip_height(limits: &Limits) -> u32 {
    1 << limits.max_texture_dimension_2d.max(1).ilog2()
}
