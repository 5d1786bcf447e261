//! A rectangular grid, whose neighbours need no tables.

use glam::{UVec2, Vec2};
use gpu_core::check_limit;

use super::tethers::Surface;
use super::{MAX_VERTICES, PatternData, PatternOptions, levels};
use crate::particle::Particle;
use crate::settings::check_at_least;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Grid {
    /// Columns and rows.
    pub(crate) size: UVec2,
    pub(crate) spacing: Vec2,
}

impl Grid {
    /// The width of the strip that each column (axis 0) or row (axis 1) stands for.
    pub(super) fn widths(&self, axis: usize) -> Vec<f32> {
        let is_border = |line| line == 0 || line + 1 == self.size[axis];
        let width = |line| self.spacing[axis] * if is_border(line) { 0.5 } else { 1.0 };
        (0..self.size[axis]).map(width).collect()
    }

    fn place(&self, particle: u32) -> UVec2 {
        UVec2::new(particle % self.size.x, particle / self.size.x)
    }
}

pub(super) fn build(
    [columns, rows]: [u32; 2],
    size: Vec2,
    options: &PatternOptions,
) -> Result<PatternData> {
    let count = u64::from(columns) * u64::from(rows);
    check_limit(
        "the number of particles in a sheet",
        count,
        "vertices of a pattern",
        MAX_VERTICES,
    )?;
    if count == 0 {
        return Err(Error::invalid("a sheet", "it needs at least one column and one row"));
    }
    if options.weld.is_some() {
        return Err(Error::invalid("a sheet", "it cannot be welded; build it as a mesh"));
    }
    // A rope, with one particle across, may have no width.
    let least = |particles| if particles > 1 { 1e-6 * particles as f32 } else { 0.0 };
    check_at_least("a sheet's width", size.x, least(columns))?;
    check_at_least("a sheet's height", size.y, least(rows))?;
    let cells = UVec2::new(columns, rows) - 1;
    let spacing = size / cells.max(UVec2::ONE).as_vec2();
    let spacing = Vec2::select(
        spacing.cmplt(Vec2::splat(1e-6)),
        Vec2::splat(spacing.max_element().max(1e-6)),
        spacing,
    );
    let grid = Grid { size: cells + 1, spacing };

    let widths = [0, 1].map(|axis| grid.widths(axis));
    let particles = (0..columns * rows).map(|particle| {
        let place = grid.place(particle);
        let position = (place.as_vec2() - cells.as_vec2() / 2.0) * spacing;
        let area = widths[0][place.x as usize] * widths[1][place.y as usize];
        Particle::at_rest(position.with_y(-position.y).extend(0.0), area)
    });
    let mut indices = Vec::with_capacity(6 * cells.element_product() as usize);
    for row in 0..cells.y {
        for top in row * columns..row * columns + cells.x {
            let bottom = top + columns;
            indices.extend([top, bottom, top + 1, top + 1, bottom, bottom + 1]);
        }
    }
    let spacing = Vec2::select(cells.cmpeq(UVec2::ZERO), Vec2::splat(1e-6), spacing).max_element();
    let mut data = PatternData {
        particles: particles.collect(),
        indices,
        grid: Some(grid),
        triangles: 2 * cells.element_product(),
        spacing,
        longest_edge: grid.spacing.length(),
        ..PatternData::new()
    };
    data.levels = levels::of_sheet(grid, &mut data.heap);
    data.add_pins(&grid, |_| false, options)?;
    Ok(data)
}

impl Surface for Grid {
    /// A sheet is flat and convex, so the geodesic to an anchor is a straight line.
    fn for_each_neighbour(&self, from: u32, anchor: u32, _: f32, mut visit: impl FnMut(u32, f32)) {
        let (place, anchor) = (self.place(from), self.place(anchor).as_vec2());
        for row in place.y.saturating_sub(1)..(place.y + 2).min(self.size.y) {
            for column in place.x.saturating_sub(1)..(place.x + 2).min(self.size.x) {
                let offset = (UVec2::new(column, row).as_vec2() - anchor) * self.spacing;
                visit(row * self.size.x + column, offset.length());
            }
        }
    }
}
