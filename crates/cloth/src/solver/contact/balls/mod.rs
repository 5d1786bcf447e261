//! Self-collision for [`Contact::Particles`](crate::Contact::Particles). Each particle is a ball,
//! with a neighbour list (a Verlet list) that serves for several substeps. The lists come from a
//! hash grid, in the same order on every run.

use glam::Vec4;
use gpu_core::{Arg, Batch, Buffer, Gpu, checked_count};
use gpu_spatial::{Grid, GridBuilder, GridSlot, Groups, Positions};

use super::{SEARCH_INTERVAL, with_corrections, with_landmarks, with_rest};
use crate::particle::PackedParticle;
use crate::solver::shaders::{Lazy, job_shader};
use crate::solver::storage::Storage;
use crate::{Garment, Result, word};

/// The search radius, in ball widths.
const REACH: f32 = 1.7;
/// A ball's diameter, in median edges. A ball this wide cannot slip between the others.
const WIDTH: f32 = 1.25;
/// Flags a neighbour that already overlaps the list's owner in the rest shape.
const OVERLAPS_AT_REST: u32 = 1 << 31;
/// The default capacity of a list. A pile of fine cloth needs the longest, but all the lists must
/// fit one buffer.
const SHORTEST_LIST: u32 = 48;
const LONGEST_LIST: u32 = 96;

pub(in crate::solver) fn ball_width(garment: &Garment) -> f32 {
    (WIDTH * garment.pattern.0.spacing).max(2.0 * garment.fabric.thickness).max(1e-6)
}

pub(super) struct Balls {
    predict: Lazy,
    search: Lazy,
    separate: Lazy,
    builder: GridBuilder,
    grid: Grid,
    centres: Buffer<Vec4>,
    owners: Buffer<u32>,
    /// Every ball's number of neighbours, then every ball's first neighbour, and so on.
    lists: Buffer<u32>,
    max_neighbors: u32,
}

impl Balls {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let predict = job_shader("cloth ball centres", include_str!("centres.wgsl"))
            .constant("REACH", REACH)
            .constant("SEARCH_INTERVAL", SEARCH_INTERVAL)
            .read::<PackedParticle>("particles")
            .write::<Vec4>("centres")
            .write::<u32>("owners");
        let search =
            with_landmarks(with_rest(job_shader("cloth ball search", include_str!("search.wgsl"))))
                .constant("OVERLAPS_AT_REST", OVERLAPS_AT_REST)
                .slot("grid", GridSlot)
                .read::<Vec4>("centres")
                .write::<u32>("lists")
                .atomic::<u32>("overflows")
                .param::<u32>("balls")
                .param::<u32>("max_neighbors");
        let separate =
            with_corrections(job_shader("cloth separate", include_str!("separate.wgsl")))
                .constant("OVERLAPS_AT_REST", OVERLAPS_AT_REST)
                .read::<PackedParticle>("particles")
                .read::<u32>("lists")
                .param::<u32>("balls");
        Ok(Self {
            predict: Lazy::kernel(gpu, predict),
            search: Lazy::kernel(gpu, search),
            separate: Lazy::kernel(gpu, separate),
            builder: GridBuilder::new(gpu)?,
            grid: Grid::new(gpu)?,
            centres: Buffer::new(gpu, "cloth ball centres", 0)?,
            owners: Buffer::new(gpu, "cloth ball owners", 0)?,
            lists: Buffer::new(gpu, "cloth neighbours", 0)?,
            max_neighbors: 0,
        })
    }

    pub(super) fn resize(
        &mut self,
        gpu: &Gpu,
        balls: u32,
        max_neighbors: Option<u32>,
    ) -> Result<()> {
        let fitting = (Buffer::<u32>::max_capacity(gpu) / balls.max(1)).saturating_sub(1);
        let max_neighbors = max_neighbors.unwrap_or(fitting.clamp(SHORTEST_LIST, LONGEST_LIST));
        let words = (balls as usize).saturating_mul(max_neighbors as usize + 1);
        let words = checked_count("the length of the cloth's lists of neighbours", words)?;
        self.lists = Buffer::new(gpu, self.lists.label(), words)?;
        self.centres = Buffer::new(gpu, self.centres.label(), balls)?;
        self.owners = Buffer::new(gpu, self.owners.label(), balls)?;
        self.max_neighbors = max_neighbors;
        Ok(())
    }

    /// Records filling the lists.
    pub(super) fn search(
        &mut self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        overflows: &Buffer<u32>,
    ) -> Result<()> {
        let (balls, jobs) = (self.centres.capacity(), storage.jobs.balls);
        let centres: Arg<'_> = ("centres", &self.centres);
        let args = [centres, ("particles", &*storage.particles), ("owners", &self.owners)];
        storage.dispatch(batch, &self.predict, jobs, &args)?;
        let groups = Groups::new(&self.owners, word(storage.places.len()));
        let positions = Positions::new(&self.centres, 0, 16, balls)?;
        self.builder.build(batch, &mut self.grid, &positions, 1.0, groups)?;
        let args = [
            centres,
            ("grid", &self.grid),
            ("lists", &self.lists),
            ("overflows", overflows),
            ("balls", &balls),
            ("max_neighbors", &self.max_neighbors),
        ];
        storage.dispatch(batch, &self.search, jobs, &args)
    }

    pub(super) fn separate(
        &self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        corrections: &Buffer<i32>,
    ) -> Result<()> {
        let args: [Arg<'_>; 4] = [
            ("particles", &*storage.particles),
            ("corrections", corrections),
            ("lists", &self.lists),
            ("balls", &self.centres.capacity()),
        ];
        storage.dispatch(batch, &self.separate, storage.jobs.balls, &args)
    }

    pub(super) fn byte_len(&self) -> u64 {
        let own = self.centres.byte_len() + self.owners.byte_len() + self.lists.byte_len();
        own + self.grid.byte_len() + self.builder.byte_len()
    }
}
