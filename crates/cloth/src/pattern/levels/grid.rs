//! A sheet's levels: evenly spaced grids over the whole of it, with bilinear weights.

use glam::{UVec2, Vec2};

use super::{Level, spacings, stretch_eigenvalue};
use crate::pattern::Grid;
use crate::pattern::tables::Heap;

/// Added to a level's count of cells before it is rounded down, so cells may be slightly too
/// narrow.
const SQUEEZE: f32 = 0.15;

pub(in crate::pattern) fn of_sheet(grid: Grid, heap: &mut Heap) -> Vec<Level> {
    let lengths = (grid.size - 1).as_vec2() * grid.spacing;
    let mut levels = vec![Level::new(grid.size, max_eigenvalues(grid, grid.size))];
    let mut widths = [0, 1].map(|axis| grid.widths(axis));
    for spacing in spacings(levels[0].max_eigenvalues.x, lengths.length()) {
        let below = levels[levels.len() - 1].size;
        let size = ((lengths / spacing + SQUEEZE).as_uvec2() + 1).min(below);
        if size == below {
            continue;
        }
        widths = [0, 1].map(|axis| coarser_widths(&widths[axis], size[axis]));
        let areas = widths[1].iter().flat_map(|row| widths[0].iter().map(move |width| row * width));
        let mut level = Level::new(size, max_eigenvalues(grid, size));
        level.max_eigenvalues.x = level.max_eigenvalues.x.max(stretch_eigenvalue(spacing));
        level.areas = heap.add(&areas.collect::<Vec<_>>());
        levels.push(level);
    }
    levels
}

/// The width that each of `count` lines of nodes stands for, given those of the lines below.
fn coarser_widths(below: &[f32], count: u32) -> Vec<f32> {
    let scale = (count - 1) as f32 / (below.len() - 1).max(1) as f32;
    let mut widths = vec![0.0; count as usize + 1];
    for (line, width) in below.iter().enumerate() {
        let place = line as f32 * scale;
        #[expect(clippy::cast_possible_truncation, reason = "it is below `count`")]
        let before = place as usize;
        widths[before] += width * (1.0 - place.fract());
        widths[before + 1] += width * place.fract();
    }
    widths.pop();
    widths
}

/// See [`Level::max_eigenvalues`]. The stiffest mode alternates along rows, along columns, or both.
fn max_eigenvalues(grid: Grid, size: UVec2) -> Vec2 {
    let ratio = (grid.size - 1).as_vec2() / (size - 1).max(UVec2::ONE).as_vec2();
    let spacing = grid.spacing * ratio;
    let where_cells = |values: Vec2| Vec2::select(size.cmpgt(UVec2::ONE), values, Vec2::ZERO);
    let stretch = where_cells(spacing.map(stretch_eigenvalue));
    // Between nodes the sheet stays straight, so all the bending is in a crease one cell wide.
    let bend = stretch * stretch * ratio;
    // The mean square of a zigzag between 1 and −1, over the particles.
    let zigzag = where_cells((1.0 + 2.0 / (ratio * ratio)) / 3.0);
    let worst = |each: Vec2, twist: f32| {
        each.max_element().max(each.x * zigzag.y + each.y * zigzag.x + twist)
    };
    Vec2::new(worst(stretch, 0.0), worst(bend, 2.0 * stretch.element_product()))
}
