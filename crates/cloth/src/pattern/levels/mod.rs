//! The multigrid hierarchy of a pattern, which lets a force act beyond the next particle in one
//! substep.
//!
//! The particles are level 0, and each level's nodes are the parents of the nodes below. A child
//! has up to four parents, with prolongation weights that add up to one. Restriction is the
//! transpose, and a node's area, its lumped mass, is the restriction of its children's. Coarse
//! levels only smooth forces. They have no positions or elasticity of their own, so they cannot
//! stiffen cloth across a hole or a fold. `stiffness.rs` chooses the gain of each level.

mod cluster;
mod grid;
mod matrix;

use glam::{UVec2, UVec4, Vec2};

use super::tables::{ListTable, Table};

pub(super) use cluster::of_mesh;
pub(crate) use cluster::{WEIGHT_BITS, WEIGHT_SUM};
pub(super) use grid::of_sheet;
pub(super) use matrix::Matrix;
pub(crate) use matrix::{MAX_SPRING_STIFFNESS, MIN_TRIANGLE_AREA};

/// Including level 0. That is enough for edges a thousandth of the coarsest spacing.
pub(crate) const MAX_LEVELS: usize = 6;
/// The most that the spacing grows from one level to the next, while there are levels to spare.
const MAX_RATIO: f32 = 4.3;
/// Particles that are within this factor of the coarsest spacing need no level above them.
const MIN_RATIO: f32 = 1.2;
/// The coarsest spacing for a pattern one metre across. Cloth can be as stiff as the square of this
/// allows, but ripples much shorter than it move more slowly than they should.
const COARSEST_SPACING: f32 = 0.058;
/// Smaller patterns get the coarsest spacing of one this many metres across.
const MIN_EXTENT: f32 = 0.15;
/// The coarsest level has at least this many spacings across the pattern.
const MIN_CELLS: f32 = 3.0;

#[derive(Clone, Copy)]
pub(crate) struct Level {
    /// A sheet's columns and rows of nodes. A mesh has one row.
    pub(crate) size: UVec2,
    /// The largest eigenvalue of stiffness over mass, which is ω² of the level's stiffest mode, for
    /// stretching (x) and bending (y). It is for a fabric whose stiffnesses and density are one.
    pub(crate) max_eigenvalues: Vec2,
    /// Each node's area. Absent on level 0, where the particles have theirs.
    pub(crate) areas: Table<f32>,
    /// For a mesh, each node's weighted links to its children and to its parents; see
    /// [`WEIGHT_BITS`].
    pub(crate) children: ListTable,
    pub(crate) parents: Table<UVec4>,
}

impl Level {
    pub(super) fn new(size: UVec2, max_eigenvalues: Vec2) -> Self {
        let (areas, children, parents) = (Table::ABSENT, ListTable::ABSENT, Table::ABSENT);
        Self { size, max_eigenvalues, areas, children, parents }
    }

    pub(crate) fn count(&self) -> u32 {
        self.size.element_product()
    }
}

/// The largest eigenvalue of stretching on a grid of square cells that are `spacing` wide.
fn stretch_eigenvalue(spacing: f32) -> f32 {
    4.0 / (spacing * spacing)
}

/// The spacing of each coarse level, for a piece of cloth `extent` across whose particles have this
/// largest `eigenvalue` of stretching.
///
/// The strain of cloth under its own weight grows with its extent and falls with the square of the
/// coarsest spacing. So that spacing depends on the extent, and not on the resolution.
fn spacings(eigenvalue: f32, extent: f32) -> Vec<f32> {
    let coarsest = (COARSEST_SPACING * extent.max(MIN_EXTENT).sqrt()).min(extent / MIN_CELLS);
    let finest = (stretch_eigenvalue(1.0) / eigenvalue).sqrt();
    let ratio = coarsest / finest;
    if ratio.is_nan() || ratio < MIN_RATIO {
        return Vec::new();
    }
    let enough = |count: &u8| MAX_RATIO.powi((*count).into()) >= ratio;
    let count = (1..).find(|count| enough(count) || usize::from(*count) + 1 == MAX_LEVELS);
    let count = count.unwrap_or(1);
    (1..=count).map(|level| finest * ratio.powf(f32::from(level) / f32::from(count))).collect()
}
