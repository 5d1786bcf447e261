//! Where a texel lies in its texture, and the rectangles that a run of texels covers.
//!
//! Texels fill rows of one width, the same in all arrays, and rows fill layers. Rectangles count
//! their rows straight through the layers until they are cut to fit one. `layout.wgsl` is the
//! shaders' side of this.

use std::ops::Range;

use gpu_core::wgpu::{Extent3d, Limits, Origin3d};

/// Texels in a row.
pub(crate) const WIDTH: u32 = 256;

/// Arrays too tall for one layer are cut into about this many, so that little of the last is spare.
const LAYERS: u32 = 64;

/// The most rows in one copy, which keeps its staging buffer far below any device's buffer limit.
const COPY_ROWS: u32 = (1 << 20) / WIDTH;

/// The shape of the textures that hold some number of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) size: Extent3d,
    /// A row's layer is `row >> layer_shift`.
    pub(crate) layer_shift: u32,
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
        let rows = u64::from(tallest_layer(limits)) * u64::from(limits.max_texture_array_layers);
        rows * u64::from(WIDTH)
    }

    /// `texels` is at most [`max_texels`](Self::max_texels).
    pub(crate) fn new(texels: u32, limits: &Limits) -> Self {
        let texels = texels.max(1);
        let (rows, tallest) = (texels.div_ceil(WIDTH), tallest_layer(limits));
        let height = if rows <= tallest {
            rows
        } else {
            let layers = LAYERS.min(limits.max_texture_array_layers);
            rows.div_ceil(layers).next_power_of_two().min(tallest)
        };
        let depth_or_array_layers = rows.div_ceil(height);
        Self {
            size: Extent3d { width: texels.min(WIDTH), height, depth_or_array_layers },
            layer_shift: height.next_power_of_two().ilog2(),
        }
    }

    pub(crate) fn origin(&self, rect: Rect) -> Origin3d {
        let y = rect.row & ((1 << self.layer_shift) - 1);
        Origin3d { x: rect.x, y, z: rect.row >> self.layer_shift }
    }

    /// The rectangles that `texels` cover, in order, each within one layer.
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
        let height = 1 << self.layer_shift;
        wanted.min(height - row % height).min(COPY_ROWS)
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

fn tallest_layer(limits: &Limits) -> u32 {
    1 << limits.max_texture_dimension_2d.max(1).ilog2()
}
