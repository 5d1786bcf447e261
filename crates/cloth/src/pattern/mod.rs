//! The unchanging part of a garment: particles, constraints, pins and attachments.

mod mesh;
mod options;
mod patches;
mod sheet;
mod tethers;

use std::fmt;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use mesh_normals::Weld;

use crate::solver::Particle;
use crate::{Error, NONE, Result, word};

pub(crate) use mesh::Edge;
pub use options::PatternOptions;
pub(crate) use patches::{PATCH_PARTICLES, PATCH_THREADS};
pub(crate) use sheet::Grid;
pub(crate) use tethers::{ANCHOR_BITS, NO_TETHER};

/// The most vertices, and half the most triangles, of one pattern: a sheet 4,096 a side.
const MAX_VERTICES: u32 = 1 << 24;

/// A sheet or a mesh, prepared for simulation. Building one is the slow part and needs no GPU, so
/// it can be done on any thread. Clones are cheap, and garments of one pattern share its tables.
#[derive(Clone)]
pub struct Pattern(pub(crate) Arc<Data>);

#[derive(Default)]
pub(crate) struct Data {
    /// At rest, in the garment's space.
    pub(crate) particles: Vec<Particle>,
    pub(crate) indices: Vec<u32>,
    /// Absent where every vertex is its own particle.
    pub(crate) weld: Option<Weld>,
    /// Present for a sheet, whose constraints are implicit.
    pub(crate) grid: Option<Grid>,
    /// A mesh's constraints, by patch and colour.
    pub(crate) edges: Vec<Edge>,
    /// For each pass over a mesh, where its patches are in `words`.
    pub(crate) passes: Vec<Vec<u32>>,
    /// The particles that follow the pose, pinned or held. Anchors come first.
    pub(crate) targets: Vec<u32>,
    /// The same as `[particle, place in targets]`, sorted.
    by_particle: Vec<[u32; 2]>,
    /// Every table that the shaders read; `tables` says where each one is.
    pub(crate) words: Vec<u32>,
    pub(crate) tables: Tables,
    /// How many joints the skin names.
    pub(crate) joints: u32,
    /// The usual length of an edge.
    pub(crate) spacing: f32,
    /// The diagonal of its bounding box, and the particle nearest the middle of that.
    pub(crate) extent: f32,
    pub(crate) middle: u32,
}

gpu_core::wgsl_struct! {
    /// Offsets into a pattern's words, or `NONE`.
    pub(crate) struct Tables {
        /// For each vertex, and the way back for each particle.
        particle_of: u32,
        vertex_of: u32,
        /// Where each particle's triangles start, each as its other two corners.
        rings: u32,
        /// For each vertex, four 16-bit joints and four weights.
        skin: u32,
        /// For each target: its vertex, its greatest distance, and its place at rest.
        targets: u32,
        /// For each particle, its target if it is held.
        held: u32,
        /// The tethers after the first: one for each particle, then the next.
        tethers: u32,
        more_tethers: u32,
        /// The length that a tether's length is counted in.
        pub(crate) tether_unit: f32,
    }
}

impl Tables {
    /// Whether more than its first tether holds any particle.
    pub(crate) fn has_more_limits(&self) -> bool {
        self.more_tethers != 0 || self.held != NONE
    }
}

impl Default for Tables {
    fn default() -> Self {
        Self { more_tethers: 0, tether_unit: 0.0, ..bytemuck::cast([NONE; 9]) }
    }
}

impl Pattern {
    /// A rectangle of `[columns, rows]` particles and `size` metres, centred on the origin and
    /// facing +z. Vertex `row * columns + column` counts from the top left: columns run along +x
    /// and rows along −y. A single row or column is a rope, with no triangles.
    pub fn sheet(particles: [u32; 2], size: Vec2, options: &PatternOptions) -> Result<Self> {
        sheet::build(particles, size, options).map(|data| Self(Arc::new(data)))
    }

    /// Any triangle list, in metres, as it lies at rest. Vertices at one position become one
    /// particle, and are still drawn as the separate vertices that they are.
    ///
    /// It may have loose pieces, degenerate triangles and edges with more than two triangles. A
    /// vertex that is on no triangle follows the pose.
    pub fn mesh<P: Copy + Into<Vec3>, I: Copy + Into<u32>>(
        positions: &[P],
        indices: &[I],
        options: &PatternOptions,
    ) -> Result<Self> {
        mesh::check_size(positions.len(), indices.len())?;
        let positions: Vec<Vec3> = positions.iter().map(|&position| position.into()).collect();
        let indices = indices.iter().map(|&index| index.into()).collect();
        mesh::build(&positions, indices, options).map(|data| Self(Arc::new(data)))
    }

    /// The vertices that are drawn.
    pub fn vertex_count(&self) -> u32 {
        word(self.0.vertex_count())
    }

    /// The particles that are simulated: the vertices, less those welded to others.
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

    pub(crate) fn table_words(&self) -> u32 {
        word(self.0.words.len().max(self.0.edges.len() * size_of::<Edge>() / 4))
    }

    pub(crate) fn rest_goals(&self) -> Vec<Vec4> {
        self.0.targets.iter().map(|&particle| self.0.position(particle).extend(0.0)).collect()
    }

    pub(crate) fn target_of(&self, vertex: u32) -> Result<usize> {
        let particle = (vertex < self.vertex_count()).then(|| self.0.particle_of(vertex));
        let found =
            self.0.by_particle.binary_search_by_key(&particle, |&[particle, _]| Some(particle));
        found.map(|at| self.0.by_particle[at][1] as usize).map_err(|_| {
            Error::invalid(format_args!("vertex {vertex}"), "its pattern does not pin or hold it")
        })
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

impl Data {
    fn vertex_count(&self) -> usize {
        self.weld.as_ref().map_or(self.particles.len(), |weld| weld.groups().len())
    }

    pub(crate) fn particle_of(&self, vertex: u32) -> u32 {
        self.weld.as_ref().map_or(vertex, |weld| weld.groups()[vertex as usize])
    }

    fn position(&self, particle: u32) -> Vec3 {
        self.particles[particle as usize].position
    }

    /// Appends a table to the words, and returns its offset.
    fn table(&mut self, words: impl IntoIterator<Item = u32>) -> u32 {
        let offset = word(self.words.len());
        self.words.extend(words);
        offset
    }

    /// Adds what sheets and meshes have alike. A particle with no mass yet is on no triangle.
    fn finish(mut self, surface: &impl tethers::Surface, options: &PatternOptions) -> Result<Self> {
        let mut limits = options.limits(&self)?;
        let pinned: Vec<bool> = limits.iter().map(|&limit| limit == 0.0).collect();
        for (limit, particle) in limits.iter_mut().zip(&self.particles) {
            if particle.inverse_area == 0.0 {
                *limit = 0.0;
            }
        }

        let tethers = tethers::find(surface, &pinned, options.attachments);
        let mut target_of = vec![NONE; limits.len()];
        let followers = (0..word(limits.len())).filter(|&at| limits[at as usize].is_finite());
        for particle in tethers.anchors.iter().copied().chain(followers) {
            if target_of[particle as usize] == NONE {
                target_of[particle as usize] = word(self.targets.len());
                self.targets.push(particle);
            }
        }
        self.by_particle =
            self.targets.iter().zip(0..).map(|(&particle, at)| [particle, at]).collect();
        self.by_particle.sort_unstable();

        let mut layers = tethers.layers.into_iter();
        let first = layers.next().unwrap_or_default();
        for (at, particle) in self.particles.iter_mut().enumerate() {
            particle.link = first.get(at).copied().unwrap_or(NO_TETHER);
            if limits[at] == 0.0 {
                (particle.inverse_area, particle.link) = (0.0, target_of[at]);
            }
        }
        self.tables.tether_unit = tethers.unit;
        self.tables.more_tethers = word(layers.len());
        self.tables.tethers = self.table(layers.flatten());
        if limits.iter().any(|&limit| limit > 0.0 && limit.is_finite()) {
            self.tables.held = self.table(target_of);
        }
        let records = self.targets.iter().flat_map(|&particle| {
            let vertex =
                self.weld.as_ref().map_or(particle, |weld| weld.firsts()[particle as usize]);
            let [x, y, z] = self.position(particle).to_array().map(f32::to_bits);
            [vertex, limits[particle as usize].to_bits(), x, y, z]
        });
        self.tables.targets = self.table(records.collect::<Vec<_>>());
        if let Some((joints, skin)) = options.skin_table(self.vertex_count())? {
            (self.joints, self.tables.skin) = (joints, self.table(skin));
        }
        self.measure();
        Ok(self)
    }

    fn measure(&mut self) {
        let positions = || self.particles.iter().map(|particle| particle.position);
        let low = positions().reduce(Vec3::min).unwrap_or_default();
        let high = positions().reduce(Vec3::max).unwrap_or_default();
        let distances = positions().map(|position| position.distance_squared(low.midpoint(high)));
        self.middle = distances.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, at)| at);
        self.extent = low.distance(high);
    }
}
