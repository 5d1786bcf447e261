//! The unchanging part of a garment: particles, triangles, levels, pins and attachments.

mod body;
mod levels;
mod lists;
mod mesh;
mod options;
mod patches;
mod pins;
mod rest;
mod sheet;
mod tables;
mod tethers;
mod triangles;

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::{U64Vec2, Vec2, Vec3, Vec4};
use mesh_normals::Weld;

use crate::particle::Particle;
use crate::{Error, Result, unique_id, word};

pub use body::{BodyMesh, BodyOptions};
pub(crate) use levels::{
    Level, MAX_LEVELS, MAX_SPRING_STIFFNESS, MIN_TRIANGLE_AREA, WEIGHT_BITS, WEIGHT_SUM,
};
pub use options::PatternOptions;
pub(crate) use patches::PATCH_SIZE;
pub(crate) use rest::{LANDMARK_BITS, LANDMARK_STEP};
pub(crate) use sheet::Grid;
pub(crate) use tables::{Heap, ListTable, Table, Tables};
pub(crate) use tethers::{ANCHOR_BITS, NO_TETHER};
pub(crate) use triangles::{ANGLE_UNIT, PARTICLE_BITS, Side};

/// The most vertices, and half the most triangles, of one pattern: a sheet 4,096 a side.
const MAX_VERTICES: u32 = 1 << PARTICLE_BITS;

/// A sheet or a mesh, prepared for simulation. Building one is the slow part and needs no GPU, so
/// it can be done on any thread. Clones are cheap, and garments of one pattern share its tables.
#[derive(Clone)]
pub struct Pattern(pub(crate) Arc<PatternData>);

/// Whether a pattern is cloth or a body. The shaders use the discriminants.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Cloth,
    /// A body that keeps cloth on whichever side it is.
    ThinBody,
    /// A body that keeps cloth in front of its triangles.
    SolidBody,
}

/// Everything that is precomputed for a [`Pattern`] or a [`BodyMesh`].
#[derive(Default)]
pub(crate) struct PatternData {
    pub(crate) id: u64,
    pub(crate) kind: Kind,
    /// At rest, in the garment's space.
    pub(crate) particles: Vec<Particle>,
    pub(crate) indices: Vec<u32>,
    /// Absent where every vertex is its own particle.
    pub(crate) weld: Option<Weld>,
    /// Present for a sheet, whose triangles need no table.
    pub(crate) grid: Option<Grid>,
    /// How many triangles have three different particles.
    pub(crate) triangles: u32,
    /// A mesh's triangles, three sides each.
    pub(crate) sides: Vec<Side>,
    /// From level 0, the particles, to the coarsest.
    pub(crate) levels: Vec<Level>,
    /// The particle of each target. A particle has a target if it is pinned or has a maximum
    /// distance from the pose. The anchors of tethers come first.
    pub(crate) targets: Vec<u32>,
    /// The inverse of `targets`, as sorted `[particle, target]` pairs.
    by_particle: Vec<[u32; 2]>,
    /// The tables that shaders read, and the start of each in the heap.
    pub(crate) heap: Heap,
    pub(crate) tables: Tables,
    /// Only contact needs these; see [`PatternData::rest_table`] and [`PatternData::patch_table`].
    rest: OnceLock<(u64, Heap)>,
    patches: OnceLock<(u64, Heap)>,
    /// The unit of a tether's stored length, in metres.
    pub(crate) tether_unit: f32,
    /// How many joints the skin names.
    pub(crate) joints: u32,
    /// The lengths of its median edge and of its longest.
    pub(crate) spacing: f32,
    pub(crate) longest_edge: f32,
    pub(crate) mean_area: f32,
    /// The height below which a mesh's triangle bends more easily than its fabric.
    pub(crate) thin_height: f32,
    /// The diagonal of its bounding box, and the particle nearest the middle of that.
    pub(crate) extent: f32,
    pub(crate) middle: u32,
}

impl Pattern {
    /// A rectangle of `[columns, rows]` particles and `size` metres, centred on the origin and
    /// facing +z. Vertex `row * columns + column` counts from the top left: columns run along +x
    /// and rows along −y. A single row or column is a rope, with no triangles.
    ///
    /// # Errors
    /// If it has no particle or more than 2²⁴, or `size` is not finite or is zero along a side with
    /// several particles; or if `options` have a weld, name a vertex that it lacks, or have a list
    /// of the wrong length or a value out of range.
    pub fn sheet(particles: [u32; 2], size: Vec2, options: &PatternOptions) -> Result<Self> {
        sheet::build(particles, size, options).map(PatternData::finish)
    }

    /// Any triangle list, in metres, as it lies at rest. Vertices at one position become one
    /// particle, and are still drawn as the separate vertices that they are.
    ///
    /// It may have loose pieces, degenerate triangles and edges with more than two triangles. A
    /// vertex that is on no triangle follows the pose.
    ///
    /// # Errors
    /// If it has no area, more than 2²⁴ vertices or 2²⁵ triangles, or more than 1,024 triangles at
    /// one particle; if a position is not finite, or the indices are not whole triangles of its
    /// vertices; or if `options` name a vertex that it lacks, or have a list of the wrong length or
    /// a value out of range.
    pub fn mesh<P: Copy + Into<Vec3>, I: Copy + Into<u32>>(
        positions: &[P],
        indices: &[I],
        options: &PatternOptions,
    ) -> Result<Self> {
        let welded = mesh::Welded::new(positions, indices, options.weld.as_ref())?;
        mesh::build(&welded, options).map(PatternData::finish)
    }

    /// The number of vertices that are drawn.
    pub fn vertex_count(&self) -> u32 {
        word(self.0.vertex_count())
    }

    /// The number of particles that are simulated: the vertices, less those welded to others.
    pub fn particle_count(&self) -> u32 {
        word(self.0.particles.len())
    }

    /// Three vertices for each triangle.
    pub fn indices(&self) -> &[u32] {
        &self.0.indices
    }

    /// The position of every vertex at rest.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = Vec3> {
        (0..self.vertex_count()).map(|vertex| self.0.position(self.0.particle_of(vertex)))
    }

    pub(crate) fn index_count(&self) -> u32 {
        word(self.0.indices.len())
    }

    /// The 32-bit words in its heap and in its sides, which go in different buffers.
    pub(crate) fn table_words(&self) -> U64Vec2 {
        U64Vec2::new(size_of_val(&self.0.heap.0[..]) as u64, size_of_val(&self.0.sides[..]) as u64)
            / 4
    }

    pub(crate) fn rest_goals(&self) -> Vec<Vec4> {
        self.0.targets.iter().map(|&particle| self.0.position(particle).extend(0.0)).collect()
    }

    pub(crate) fn checked_particle(&self, vertex: u32) -> Result<u32> {
        if vertex < self.vertex_count() {
            return Ok(self.0.particle_of(vertex));
        }
        let problem = format_args!("its pattern has only {} vertices", self.vertex_count());
        Err(Error::invalid(format_args!("vertex {vertex}"), problem))
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pattern")
            .field("particles", &self.particle_count())
            .field("triangles", &(self.index_count() / 3))
            .finish_non_exhaustive()
    }
}

impl PatternData {
    fn new() -> Self {
        Self { id: unique_id(), ..Self::default() }
    }

    pub(crate) fn vertex_count(&self) -> usize {
        self.weld.as_ref().map_or(self.particles.len(), |weld| weld.groups().len())
    }

    pub(crate) fn particle_of(&self, vertex: u32) -> u32 {
        self.weld.as_ref().map_or(vertex, |weld| weld.groups()[vertex as usize])
    }

    /// A particle's index in `targets`, if it has a target.
    pub(crate) fn target_of(&self, particle: u32) -> Option<u32> {
        let found = self.by_particle.binary_search_by_key(&particle, |&[particle, _]| particle);
        found.ok().map(|at| self.by_particle[at][1])
    }

    /// The number of nodes in all the coarse levels.
    pub(crate) fn node_count(&self) -> u32 {
        self.levels.iter().skip(1).map(Level::count).sum()
    }

    fn position(&self, particle: u32) -> Vec3 {
        self.particles[particle as usize].position
    }

    fn finish(mut self) -> Pattern {
        let positions = || self.particles.iter().map(|particle| particle.position);
        let low = positions().reduce(Vec3::min).unwrap_or_default();
        let high = positions().reduce(Vec3::max).unwrap_or_default();
        let distances = positions().map(|position| position.distance_squared(low.midpoint(high)));
        self.middle = distances.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, at)| at);
        let areas = self.particles.iter().map(|particle| particle.area.abs());
        self.mean_area = areas.sum::<f32>() / self.particles.len() as f32;
        self.extent = low.distance(high);
        Pattern(Arc::new(self))
    }
}

/// The value that `fraction` of `values` are below, or zero if there are none. It reorders them.
fn quantile(values: &mut [f32], fraction: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    #[expect(clippy::cast_possible_truncation, reason = "it is held to the last index")]
    let at = ((values.len() as f32 * fraction) as usize).min(last);
    *values.select_nth_unstable_by(at, f32::total_cmp).1
}
