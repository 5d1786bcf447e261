//! Self-collision: particles are balls, and each keeps a list of those that it might soon touch.
//!
//! The lists come from a spatial hash: a key for each particle's cell, a sort, and a search of the
//! 27 cells around it. The sort is stable, so the lists and the results are the same on every run.

use glam::UVec2;
use gpu_core::{Batch, Buffer, Gpu, Kernel, Shader};
use gpu_sort::{Order, RadixSort, RadixSortOptions};

use super::records::{self, PackedParticle};
use super::{BLOCK, Storage, job_shader, particle_shader};
use crate::{Garment, Result, word};

/// The substeps that a list serves for.
pub(super) const INTERVAL: u32 = 4;
/// How far a list reaches, in contact distances.
const REACH: f32 = 1.7;
/// The contact distance in edge lengths. A ball this wide cannot slip between the others.
const BALL: f32 = 1.25;

pub(super) fn contact_distance(garment: &Garment) -> f32 {
    (BALL * garment.pattern.0.spacing).max(2.0 * garment.fabric.thickness).max(1e-6)
}

/// A fine pile overflows shorter lists than the longest here, but a large cloth must fit one buffer.
fn default_max_neighbors(gpu: &Gpu, balls: u32) -> u32 {
    let words_each = Buffer::<u32>::max_capacity(gpu) / balls.max(1);
    words_each.saturating_sub(1).clamp(48, 96)
}

/// The buffers for the garments that collide with themselves. Each of their particles is a ball.
pub(crate) struct Neighbours {
    colliding: Vec<bool>,
    /// Each ball's position in its pattern, with its garment.
    rest: Buffer<Ball>,
    keys: Buffer<u32>,
    order: Buffer<u32>,
    /// The balls in the order of their keys, each with its own number.
    sorted: Buffer<Ball>,
    /// For each key, its range of `sorted`.
    cells: Buffer<UVec2>,
    /// Every ball's number of neighbours, then every ball's first neighbour, and so on.
    lists: Buffer<u32>,
    max_neighbors: u32,
}

gpu_core::wgsl_struct! {
    struct Ball {
        position: glam::Vec3,
        owner: u32,
    }
}

impl Neighbours {
    pub(super) fn new(gpu: &Gpu, garments: &[Garment], max_neighbors: Option<u32>) -> Result<Self> {
        let colliding = garments.iter().zip(0..).filter(|(garment, _)| garment.self_collision);
        let rest: Vec<_> = colliding
            .flat_map(|(garment, owner)| {
                garment
                    .pattern
                    .0
                    .particles
                    .iter()
                    .map(move |particle| Ball { position: particle.position, owner })
            })
            .collect();
        let balls = word(rest.len());
        let max_neighbors = max_neighbors.unwrap_or_else(|| default_max_neighbors(gpu, balls));
        Ok(Self {
            colliding: garments.iter().map(Garment::self_collision).collect(),
            lists: Buffer::new(
                gpu,
                "cloth neighbours",
                gpu_core::checked_count(
                    "the length of the cloth's lists of neighbours",
                    rest.len().saturating_mul(max_neighbors as usize + 1),
                )?,
            )?,
            rest: Buffer::from_slice(gpu, "cloth rest positions", &rest)?,
            keys: Buffer::new(gpu, "cloth keys", balls)?,
            order: Buffer::new(gpu, "cloth order", balls)?,
            sorted: Buffer::new(gpu, "cloth sorted balls", balls)?,
            cells: Buffer::new(gpu, "cloth cells", balls.next_power_of_two().max(4096))?,
            max_neighbors,
        })
    }

    pub(super) fn serves(&self, garments: &[Garment]) -> bool {
        garments.iter().map(Garment::self_collision).eq(self.colliding.iter().copied())
    }

    pub(crate) fn byte_len(&self) -> u64 {
        2 * (self.rest.byte_len() + self.keys.byte_len())
            + self.cells.byte_len()
            + self.lists.byte_len()
    }
}

pub(super) struct SelfCollision {
    hash: Kernel,
    sort: RadixSort<u32>,
    bin: Kernel,
    search: Kernel,
    separate: Kernel,
}

impl SelfCollision {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let over_balls = |label, wgsl| {
            Shader::new(label, wgsl)
                .source("cells.wgsl", include_str!("cells.wgsl"))
                .workgroup_size([BLOCK])
                .constant("REACH", REACH)
                .constant("INTERVAL", INTERVAL)
                .read::<records::Garment>("garments")
                .read::<Ball>("rest")
                .include(&particle_shader())
        };
        let kernel = |shader: Shader| Kernel::new(gpu, &shader);
        Ok(Self {
            hash: kernel(
                over_balls("cloth hash", include_str!("hash.wgsl"))
                    .read::<PackedParticle>("particles")
                    .write::<u32>("keys")
                    .param::<u32>("cells"),
            )?,
            sort: RadixSort::new(gpu, &RadixSortOptions::default())?,
            bin: kernel(
                over_balls("cloth bin", include_str!("bin.wgsl"))
                    .read::<PackedParticle>("particles")
                    .read::<u32>("keys")
                    .read::<u32>("order")
                    .write::<Ball>("sorted")
                    .write::<u32>("cells"),
            )?,
            search: kernel(
                over_balls("cloth search", include_str!("search.wgsl"))
                    .read::<u32>("keys")
                    .read::<Ball>("sorted")
                    .read::<UVec2>("cells")
                    .write::<u32>("lists")
                    .atomic::<u32>("overflows")
                    .param::<u32>("max_neighbors"),
            )?,
            separate: kernel(
                job_shader("cloth separate", include_str!("separate.wgsl"))
                    .read::<PackedParticle>("before")
                    .write::<PackedParticle>("after")
                    .read::<u32>("lists")
                    .param::<u32>("balls"),
            )?,
        })
    }

    /// Records filling the lists.
    pub(super) fn search(
        &mut self,
        batch: &mut Batch<'_>,
        Storage { garments, .. }: &Storage,
        Neighbours { rest, keys, order, sorted, cells, lists, max_neighbors, .. }: &Neighbours,
        particles: &Buffer<PackedParticle>,
        overflows: &Buffer<u32>,
    ) -> Result<()> {
        let balls = rest.capacity();
        self.hash.dispatch(
            batch,
            balls,
            &[
                ("garments", garments),
                ("rest", rest),
                ("particles", particles),
                ("keys", keys),
                ("cells", &cells.capacity()),
            ],
        )?;
        self.sort.argsort(
            batch,
            keys,
            order,
            balls,
            Order::ascending().bits(cells.capacity().ilog2()),
        )?;
        self.bin.dispatch(
            batch,
            balls,
            &[
                ("garments", garments),
                ("rest", rest),
                ("particles", particles),
                ("keys", keys),
                ("order", order),
                ("sorted", sorted),
                ("cells", &cells.cast::<u32>()?),
            ],
        )?;
        self.search.dispatch(
            batch,
            balls,
            &[
                ("garments", garments),
                ("rest", rest),
                ("keys", keys),
                ("sorted", sorted),
                ("cells", cells),
                ("lists", lists),
                ("overflows", overflows),
                ("max_neighbors", max_neighbors),
            ],
        )
    }

    /// Records pushing balls apart, and copying every other particle as it is.
    pub(super) fn separate(
        &self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        neighbours: &Neighbours,
        [before, after]: [&Buffer<PackedParticle>; 2],
    ) -> Result<()> {
        storage.dispatch(
            batch,
            &self.separate,
            storage.particle_jobs,
            &[
                ("before", before),
                ("after", after),
                ("lists", &neighbours.lists),
                ("balls", &neighbours.rest.capacity()),
            ],
        )
    }

    pub(super) fn byte_len(&self) -> u64 {
        self.sort.byte_len()
    }
}
