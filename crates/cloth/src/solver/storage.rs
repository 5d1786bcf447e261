//! The buffers for one set of garments, and the tables that say which workgroup does what.

use std::sync::Arc;

use glam::{UVec2, Vec4};
use gpu_core::{Batch, Buffer, Gpu, Size};
use mesh_normals::{Table, Topology, Weld};
use rustc_hash::FxHashMap;

use super::records::{self, Origin, PackedParticle, Target};
use super::{BLOCK, RUN, TILE_INTERIOR};
use crate::pattern::Edge;
use crate::{Garment, GarmentId, Result, word};

/// A run of `[garment, item]` pairs in the words, one for each workgroup of a dispatch.
#[derive(Clone, Copy)]
pub(super) struct Jobs {
    pub(super) offset: u32,
    count: u32,
}

impl Jobs {
    fn new<I: IntoIterator<Item = u32>>(
        words: &mut Vec<u32>,
        garments: &[Garment],
        items: impl Fn(&Garment) -> I,
    ) -> Self {
        let offset = word(words.len());
        for (garment, index) in garments.iter().zip(0..) {
            words.extend(items(garment).into_iter().flat_map(|item| [index, item]));
        }
        Self { offset, count: (word(words.len()) - offset) / 2 }
    }

    pub(super) fn size(self) -> Size<'static> {
        Size::tiles(self.count, 1)
    }

    pub(super) fn is_empty(self) -> bool {
        self.count == 0
    }
}

/// Where one garment's part of each buffer starts.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) id: GarmentId,
    pub(super) word: u32,
    pub(super) edge: u32,
    pub(super) particle: u32,
    pub(super) target: u32,
}

pub(crate) struct Storage {
    pub(super) places: Vec<Place>,
    /// A substep reads one and writes the other. Between steps the state is in the first.
    pub(super) particles: [Buffer<PackedParticle>; 2],
    pub(super) targets: Buffer<Target>,
    /// The pose of each target, in its garment's space.
    pub(super) goals: Buffer<Vec4>,
    pub(super) origins: Buffer<Origin>,
    pub(super) garments: Buffer<records::Garment>,
    pub(super) words: Buffer<u32>,
    pub(super) edges: Buffer<Edge>,
    pub(super) particle_jobs: Jobs,
    pub(super) target_jobs: Jobs,
    pub(super) mesh_jobs: Jobs,
    /// These two take `RUN` blocks at a time.
    pub(super) particle_runs: Jobs,
    pub(super) vertex_runs: Jobs,
    pub(super) tile_jobs: Jobs,
    pub(super) patch_jobs: Vec<Jobs>,
    pub(crate) positions: Buffer<f32>,
    pub(crate) normals: Buffer<f32>,
    pub(crate) indices: Buffer<u32>,
    pub(crate) topology: Topology,
    pub(crate) table: Table,
}

impl Storage {
    /// Uploads what never changes. The state is left for a reset or for [`Self::inherit`].
    pub(crate) fn new(gpu: &Gpu, garments: &[Garment]) -> Result<Self> {
        let (mut words, mut edges, mut places) = (Vec::new(), Vec::new(), Vec::new());
        let (mut particles, mut targets, mut shared) = (0, 0, FxHashMap::default());
        for garment in garments {
            let data = &garment.pattern.0;
            let (first_word, edge) = *shared.entry(Arc::as_ptr(data)).or_insert_with(|| {
                let starts = (word(words.len()), word(edges.len()));
                words.extend_from_slice(&data.words);
                edges.extend_from_slice(&data.edges);
                starts
            });
            places.push(Place {
                id: garment.id,
                word: first_word,
                edge,
                particle: particles,
                target: targets,
            });
            particles += garment.pattern.particle_count();
            targets += word(data.targets.len());
        }

        let mut blocks = |size: u32, count: fn(&Garment) -> u32| {
            Jobs::new(&mut words, garments, |garment| (0..count(garment)).step_by(size as usize))
        };
        let particle_jobs = blocks(BLOCK, |garment| garment.pattern.particle_count());
        let target_jobs = blocks(BLOCK, |garment| word(garment.goals.len()));
        let particle_runs = blocks(RUN * BLOCK, |garment| garment.pattern.particle_count());
        let vertex_runs = blocks(RUN * BLOCK, |garment| garment.pattern.vertex_count());
        let mesh_jobs = blocks(BLOCK, |garment| {
            garment.pattern.0.grid.map_or(garment.pattern.particle_count(), |_| 0)
        });
        let tile_jobs = Jobs::new(&mut words, garments, |garment| {
            let size = garment.pattern.0.grid.map_or(UVec2::ZERO, |grid| grid.size);
            0..((size + TILE_INTERIOR - 1) / TILE_INTERIOR).element_product()
        });
        let passes = garments.iter().map(|garment| garment.pattern.0.passes.len()).max();
        let patch_jobs = (0..passes.unwrap_or(0)).map(|pass| {
            let patches = |garment: &Garment| garment.pattern.0.passes.get(pass).cloned();
            Jobs::new(&mut words, garments, |garment| patches(garment).unwrap_or_default())
        });
        let patch_jobs = patch_jobs.collect();

        let topology = topology(garments)?;
        let state = || Buffer::new(gpu, "cloth particles", particles);
        Ok(Self {
            particles: [state()?, state()?],
            targets: Buffer::new(gpu, "cloth targets", targets)?,
            goals: Buffer::new(gpu, "cloth goals", targets)?,
            origins: Buffer::new(gpu, "cloth origins", word(places.len()))?,
            garments: Buffer::new(gpu, "cloth garments", word(places.len()))?,
            words: Buffer::from_slice(gpu, "cloth tables", &words)?,
            edges: Buffer::from_slice(gpu, "cloth edges", &edges)?,
            positions: Buffer::new(gpu, "cloth positions", 3 * topology.vertex_count())?,
            normals: Buffer::new(gpu, "cloth normals", 3 * topology.vertex_count())?,
            indices: Buffer::from_slice(gpu, "cloth indices", topology.indices())?,
            table: Table::new(gpu, &topology)?,
            topology,
            places,
            particle_jobs,
            target_jobs,
            particle_runs,
            vertex_runs,
            mesh_jobs,
            tile_jobs,
            patch_jobs,
        })
    }

    pub(super) fn holds(&self, garments: &[Garment]) -> bool {
        self.places.iter().map(|place| place.id).eq(garments.iter().map(Garment::id))
    }

    /// Records copying the state of the garments that `old` has too.
    pub(super) fn inherit(
        &self,
        batch: &mut Batch<'_>,
        old: &Self,
        garments: &[Garment],
    ) -> Result<()> {
        for ((garment, to), index) in garments.iter().zip(&self.places).zip(0..) {
            let Ok(was) = old.places.binary_search_by_key(&to.id, |place| place.id) else {
                continue;
            };
            let from = old.places[was];
            let particles = from.particle..from.particle + garment.pattern.particle_count();
            let targets = from.target..from.target + word(garment.goals.len());
            self.particles[0].copy_from(batch, to.particle, &old.particles[0], particles)?;
            self.targets.copy_from(batch, to.target, &old.targets, targets.clone())?;
            self.goals.copy_from(batch, to.target, &old.goals, targets)?;
            self.origins.copy_from(batch, index, &old.origins, word(was)..=word(was))?;
        }
        Ok(())
    }

    pub(crate) fn byte_len(&self) -> u64 {
        let state =
            2 * self.particles[0].byte_len() + self.targets.byte_len() + self.goals.byte_len();
        let garments = self.origins.byte_len() + self.garments.byte_len();
        let tables = self.words.byte_len() + self.edges.byte_len() + self.table.byte_len();
        let drawn = self.positions.byte_len() + self.normals.byte_len() + self.indices.byte_len();
        state + garments + tables + drawn
    }
}

fn topology(garments: &[Garment]) -> Result<Topology> {
    let mut indices = Vec::new();
    for garment in garments {
        indices.extend(garment.pattern.indices().iter().map(|index| garment.first_vertex + index));
    }
    let vertices = garments.last().map_or(0, |last| last.vertex_range().end);
    let topology = Topology::new(vertices, &indices)?;
    if garments.iter().all(|garment| garment.pattern.0.weld.is_none()) {
        return Ok(topology);
    }
    topology.welded(Weld::by_key(garments.iter().flat_map(
        |Garment { pattern, first_vertex, .. }| {
            (0..pattern.vertex_count())
                .map(move |vertex| first_vertex + pattern.0.particle_of(vertex))
        },
    ))?)
}
