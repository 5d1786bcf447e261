//! A set of garments that step together.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Affine3A;
use gpu_core::{Batch, Buffer, Gpu, check_limit};
use mesh_normals::{Normals, NormalsOptions, Topology};

use crate::progress::{Journal, Progress};
use crate::settings::check_at_least;
use crate::solver::{PackedParticle, Solver, Step, Storage};
use crate::{Attribute, Environment, Error, Garment, GarmentId, Pattern, Result, StepOptions};

/// Keeps the commands of one step within what a driver takes in a fraction of a second.
const MAX_SUBSTEPS: u32 = 10_000;

/// The settings of a [`Cloth`] that last as long as it does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct ClothOptions {
    substep_rate: u32,
    max_frame_time: f32,
    pub(crate) max_neighbors: Option<u32>,
}

impl ClothOptions {
    /// Sets the substeps in a second. More of them cost more and stretch less. The default is
    /// 1,200: twenty in a frame of 1/60 s.
    pub fn substep_rate(self, substep_rate: u32) -> Self {
        Self { substep_rate, ..self }
    }

    /// Sets the most seconds that one step simulates, 0.1 by default. The rest of a longer frame
    /// is left out, so that a slow frame does not make the next one slower still.
    pub fn max_frame_time(self, max_frame_time: f32) -> Self {
        Self { max_frame_time, ..self }
    }

    /// Sets how many particles one particle can be near in self-collision. The default is 96, or
    /// as few as 48 where the device's largest buffer holds no more. See [`Cloth::overflows`].
    pub fn max_neighbors(self, max_neighbors: u32) -> Self {
        Self { max_neighbors: Some(max_neighbors), ..self }
    }

    pub(crate) fn rate(&self) -> f32 {
        self.substep_rate as f32
    }

    fn check(&self) -> Result<()> {
        check_at_least("`substep_rate`", self.rate(), 1.0)?;
        check_at_least("`max_frame_time`", self.max_frame_time, 1.0 / self.rate())?;
        if self.max_frame_time * self.rate() > MAX_SUBSTEPS as f32 {
            let problem = format_args!("a step may have at most {MAX_SUBSTEPS} substeps");
            return Err(Error::invalid("`substep_rate` times `max_frame_time`", problem));
        }
        let Some(max_neighbors) = self.max_neighbors else { return Ok(()) };
        check_at_least("`max_neighbors`", max_neighbors as f32, 1.0)?;
        check_limit("`max_neighbors`", max_neighbors, "neighbours of a particle", 1024_u32)
    }
}

impl Default for ClothOptions {
    fn default() -> Self {
        Self { substep_rate: 1200, max_frame_time: 0.1, max_neighbors: None }
    }
}

/// Any number of [`Garment`]s, simulated in one set of dispatches and drawn from one set of buffers.
///
/// The buffers and the [`topology`](Self::topology) are those of the last step, and empty before
/// the first. The step after an [`add`](Self::add) or a [`remove`](Self::remove) replaces them, so
/// step before you draw, by zero seconds if the cloth is paused. The first step to have a sheet, a
/// mesh, self-collision, or a new mix of bending and attachments among its sheets compiles a kernel
/// for it. Any other step creates nothing.
pub struct Cloth {
    gpu: Gpu,
    options: ClothOptions,
    environment: Environment,
    /// In the order of their ids.
    garments: Vec<Garment>,
    solver: Solver,
    normals: Normals,
    progress: Progress,
    journal: Journal,
}

impl Cloth {
    /// A cloth with no garments yet.
    pub fn new(gpu: &Gpu, options: &ClothOptions) -> Result<Self> {
        options.check()?;
        Ok(Self {
            gpu: gpu.clone(),
            options: *options,
            environment: Environment::default(),
            garments: Vec::new(),
            solver: Solver::new(gpu)?,
            normals: Normals::new(gpu, &NormalsOptions::default())?,
            progress: Progress {
                storage: Arc::new(Storage::new(gpu, &[])?),
                neighbours: None,
                clock: Default::default(),
                seen: Default::default(),
            },
            journal: Journal::default(),
        })
    }

    /// The most particles that the garments of one cloth can have on `gpu`.
    pub fn max_particles(gpu: &Gpu) -> u32 {
        Buffer::<PackedParticle>::max_capacity(gpu).min(1 << 25)
    }

    /// Adds a garment of cotton, at rest, where `transform` puts `pattern`.
    pub fn add(&mut self, pattern: &Pattern, transform: Affine3A) -> Result<GarmentId> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let total = |count: fn(&Pattern) -> u32| -> u64 {
            let patterns = self.garments.iter().map(Garment::pattern).chain([pattern]);
            patterns.map(|pattern| u64::from(count(pattern))).sum()
        };
        let (particles, most) = (total(Pattern::particle_count), Self::max_particles(&self.gpu));
        check_limit("the number of particles in a cloth", particles, "Cloth::max_particles", most)?;
        let words = total(Pattern::index_count)
            .max(3 * total(Pattern::vertex_count))
            .max(total(Pattern::table_words));
        let most = 4 * u64::from(Buffer::<u32>::max_capacity(&self.gpu).min(1 << 30));
        let what = "the size in bytes of a cloth's largest buffer";
        check_limit(what, 4 * words, "max_storage_buffer_binding_size", most)?;

        let id = GarmentId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        self.garments.push(Garment::new(id, pattern, transform)?);
        self.renumber();
        Ok(id)
    }

    /// Removes a garment. The others carry on as they were.
    pub fn remove(&mut self, id: GarmentId) -> Result<()> {
        self.garments.remove(self.find(id)?);
        self.renumber();
        Ok(())
    }

    /// The garment that [`add`](Self::add) named `id`.
    pub fn garment(&self, id: GarmentId) -> Result<&Garment> {
        Ok(&self.garments[self.find(id)?])
    }

    /// The same, to change.
    pub fn garment_mut(&mut self, id: GarmentId) -> Result<&mut Garment> {
        let index = self.find(id)?;
        Ok(&mut self.garments[index])
    }

    /// All the garments, in the order that they were added, which is that of their vertices.
    pub fn garments(&self) -> impl ExactSizeIterator<Item = &Garment> {
        self.garments.iter()
    }

    /// Gravity and wind.
    pub fn environment(&self) -> Environment {
        self.environment
    }

    /// Changes gravity and wind.
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        environment.check()?;
        self.environment = environment;
        Ok(())
    }

    /// Records `frame_time` seconds of motion, then writing the positions and the normals.
    ///
    /// It runs the nearest whole number of substeps, carries the difference over to the next step,
    /// and returns that number. If the encoder is dropped, the step has not happened.
    pub fn step(&mut self, batch: &mut Batch<'_>, frame_time: f32) -> Result<u32> {
        self.step_with(batch, frame_time, &StepOptions::default())
    }

    /// As [`step`](Self::step), with poses to follow or vertex buffers of your own to fill.
    pub fn step_with(
        &mut self,
        batch: &mut Batch<'_>,
        frame_time: f32,
        options: &StepOptions<'_>,
    ) -> Result<u32> {
        batch.gpu().check_same("the cloth", &self.gpu)?;
        check_at_least("`frame_time`", frame_time, 0.0)?;
        let mut poses: Vec<_> = self.garments.iter().map(|_| None).collect();
        for (id, pose) in options.poses {
            let index = self.find(*id)?;
            if poses[index].replace(pose.bind(&self.gpu, &self.garments[index])?).is_some() {
                return Err(Error::invalid(format_args!("{id:?}"), "it has two poses in one step"));
            }
        }
        let vertices = self.vertex_count();
        for (name, output) in [("positions", options.positions), ("normals", options.normals)] {
            output.map(|output| output.as_floats(&self.gpu, name, 3, vertices)).transpose()?;
        }

        self.journal.settle(&mut self.progress);
        let mut after = self.progress.clone();
        let seconds = frame_time.min(self.options.max_frame_time);
        let due = after.clock.owed + f64::from(seconds) * f64::from(self.options.substep_rate);
        #[expect(clippy::cast_possible_truncation, reason = "at most `MAX_SUBSTEPS` and one more")]
        let substeps = (due + 0.5).floor() as u32;
        after.clock.owed = due - f64::from(substeps);
        let (garments, settings, environment) = (&self.garments, &self.options, &self.environment);
        let step = Step { garments, poses: &poses, options: settings, environment, substeps };
        let founding =
            batch.stage("cloth", |batch| self.solver.record(batch, &step, &mut after))?;
        let before = std::mem::replace(&mut self.progress, after);
        self.journal.push(batch.submission(), before, founding);

        let storage = &self.progress.storage;
        let positions = options.positions.unwrap_or(Attribute::new(&storage.positions, 0, 12));
        let normals = options.normals.unwrap_or(Attribute::new(&storage.normals, 0, 12));
        batch.stage("cloth positions", |batch| self.solver.write(batch, storage, positions))?;
        if !options.skip_normals {
            self.normals.compute(batch, &storage.table, positions, normals)?;
        }
        Ok(substeps)
    }

    /// The seconds that have been simulated.
    pub fn time(&self) -> f64 {
        self.progress.clock.substeps as f64 / f64::from(self.options.substep_rate)
    }

    /// The vertices of all the garments.
    pub fn vertex_count(&self) -> u32 {
        self.garments.last().map_or(0, |last| last.vertex_range().end)
    }

    /// World-space positions, three floats for each vertex: a storage and a vertex buffer.
    pub fn positions(&self) -> &Buffer<f32> {
        &self.progress.storage.positions
    }

    /// Unit normals, laid out like the positions and smooth across seams.
    pub fn normals(&self) -> &Buffer<f32> {
        &self.progress.storage.normals
    }

    /// The triangles of all the garments: an index buffer.
    pub fn indices(&self) -> &Buffer<u32> {
        &self.progress.storage.indices
    }

    /// The same triangles on the CPU, welded, for tangents or normals of your own.
    pub fn topology(&self) -> &Topology {
        &self.progress.storage.topology
    }

    /// One element: how often, since it was last cleared, self-collision has had more neighbours
    /// for a particle than [`ClothOptions::max_neighbors`], and so may have missed contacts.
    pub fn overflows(&self) -> &Buffer<u32> {
        &self.solver.overflows
    }

    /// The GPU memory that it holds, with indices and vertex buffers.
    pub fn byte_len(&self) -> u64 {
        let neighbours = self.progress.neighbours.as_ref().map_or(0, |lists| lists.byte_len());
        self.progress.storage.byte_len() + neighbours + self.solver.byte_len()
    }

    fn find(&self, id: GarmentId) -> Result<usize> {
        self.garments.binary_search_by_key(&id, Garment::id).map_err(|_| {
            Error::invalid(format_args!("{id:?}"), "it was removed, or belongs to another cloth")
        })
    }

    fn renumber(&mut self) {
        let mut next = (0, 0);
        for garment in &mut self.garments {
            (garment.first_vertex, garment.first_index) = next;
            next = (garment.vertex_range().end, garment.index_range().end);
        }
    }
}

impl fmt::Debug for Cloth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cloth")
            .field("garments", &self.garments.len())
            .field("vertices", &self.vertex_count())
            .finish_non_exhaustive()
    }
}
