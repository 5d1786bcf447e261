//! A set of garments that step together.

use std::collections::BTreeMap;
use std::fmt;

use glam::{Affine3A, U64Vec2, Vec3};
use gpu_core::{Batch, Buffer, Gpu, Readback, check_limit};
use mesh_normals::Topology;

use crate::particle::PackedParticle;
use crate::settings::{check_at_least, check_vector};
use crate::solver::{Solver, Step};
use crate::stiffness::Stiffness;
use crate::{Attribute, Body, BodyId, BodyMesh, Loads, Pick, Pose, StepOptions, unique_id};
use crate::{ClothOptions, Environment, Error, Fabric, Garment, GarmentId, Pattern, Result};

/// Any number of [`Garment`]s, simulated in one set of dispatches and drawn from one set of buffers,
/// and the [`Body`]s that they collide with.
///
/// The buffers and the [`topology`](Self::topology) are those of the last step, and empty before
/// the first. The step after an [`add`](Self::add) or a [`remove`](Self::remove) replaces them, so
/// step before you draw, by zero seconds if the cloth is paused.
///
/// A step compiles any kernel that it is the first to need, unless [`Gpu::warm_up`] already has. It
/// allocates when garments, bodies, layers, colliders or grabs come or go. Any other step creates
/// no GPU object.
pub struct Cloth {
    gpu: Gpu,
    options: ClothOptions,
    environment: Environment,
    /// In the order of their ids.
    garments: Vec<Garment>,
    bodies: Vec<Body>,
    solver: Solver,
}

impl Cloth {
    /// A cloth with no garments yet.
    ///
    /// # Errors
    /// If `substep_rate`, `max_contacts` or `max_neighbors` is zero, one of the last two is over
    /// its limit, or `max_frame_time` is not from 1 to 10,000 substeps.
    pub fn new(gpu: &Gpu, options: &ClothOptions) -> Result<Self> {
        options.check(gpu)?;
        Ok(Self {
            gpu: gpu.clone(),
            options: *options,
            environment: Environment::default(),
            garments: Vec::new(),
            bodies: Vec::new(),
            solver: Solver::new(gpu, options)?,
        })
    }

    /// The most particles that the garments of one cloth can have on `gpu`.
    pub fn max_particles(gpu: &Gpu) -> u32 {
        Buffer::<PackedParticle>::max_capacity(gpu).min(1 << 25)
    }

    /// Adds a garment of cotton, at rest, where `transform` puts `pattern`.
    ///
    /// The next step uploads only this garment. The indices of the others are copied on the GPU.
    ///
    /// # Errors
    /// If `transform` is not rigid, or the cloth would exceed [`max_particles`](Self::max_particles)
    /// or the device's largest storage buffer.
    pub fn add(&mut self, pattern: &Pattern, transform: Affine3A) -> Result<GarmentId> {
        let garment = self.new_part(pattern, transform)?;
        let id = self.garments.push_mut(garment).id;
        self.renumber();
        Ok(id)
    }

    /// A new garment or body, if the device's buffers can hold it beside the others.
    fn new_part(&self, pattern: &Pattern, transform: Affine3A) -> Result<Garment> {
        let total = |count: fn(&Pattern) -> u32| -> u64 {
            let patterns = self.parts().map(Garment::pattern).chain([pattern]);
            patterns.map(|pattern| u64::from(count(pattern))).sum()
        };
        let (particles, most) = (total(Pattern::particle_count), Self::max_particles(&self.gpu));
        check_limit("the number of particles in a cloth", particles, "Cloth::max_particles", most)?;
        // Garments of one pattern share its tables.
        let patterns = self.parts().map(Garment::pattern).chain([pattern]);
        let distinct: BTreeMap<_, _> = patterns.map(|pattern| (pattern.0.id, pattern)).collect();
        let tables = distinct.into_values().map(Pattern::table_words).sum::<U64Vec2>();
        let drawn = total(Pattern::index_count).max(3 * total(Pattern::vertex_count));
        let words = drawn.max(tables.max_element());
        let most = 4 * u64::from(Buffer::<u32>::max_capacity(&self.gpu).min(1 << 30));
        let what = "the size in bytes of a cloth's largest buffer";
        check_limit(what, 4 * words, "max_storage_buffer_binding_size", most)?;

        Garment::new(GarmentId(unique_id()), pattern, transform)
    }

    /// Removes a garment. The others carry on as they were.
    ///
    /// # Errors
    /// If the garment is not in this cloth.
    pub fn remove(&mut self, id: GarmentId) -> Result<()> {
        self.garments.remove(self.find(id)?);
        self.renumber();
        Ok(())
    }

    /// The garment that [`add`](Self::add) named `id`.
    ///
    /// # Errors
    /// If the garment is not in this cloth.
    pub fn garment(&self, id: GarmentId) -> Result<&Garment> {
        Ok(&self.garments[self.find(id)?])
    }

    /// The garment that [`add`](Self::add) named `id`, to change.
    ///
    /// # Errors
    /// If the garment is not in this cloth.
    pub fn garment_mut(&mut self, id: GarmentId) -> Result<&mut Garment> {
        let index = self.find(id)?;
        Ok(&mut self.garments[index])
    }

    /// All the garments, in the order that they were added, which is that of their vertices.
    pub fn garments(&self) -> impl ExactSizeIterator<Item = &Garment> {
        self.garments.iter()
    }

    /// Adds a body, where `transform` puts `mesh`. Every garment collides with it.
    ///
    /// # Errors
    /// If `transform` is not rigid, or the cloth would exceed [`max_particles`](Self::max_particles)
    /// or the device's largest storage buffer.
    pub fn add_body(&mut self, mesh: &BodyMesh, transform: Affine3A) -> Result<BodyId> {
        let body = Body(self.new_part(&mesh.0, transform)?);
        Ok(BodyId(self.bodies.push_mut(body).0.id))
    }

    /// Removes a body. The pins of garments that were bound to it go back to their own places.
    ///
    /// # Errors
    /// If the body is not in this cloth.
    pub fn remove_body(&mut self, id: BodyId) -> Result<()> {
        self.bodies.remove(self.find_body(id)?);
        for garment in &mut self.garments {
            garment.body.take_if(|body| *body == id);
        }
        Ok(())
    }

    /// The body that [`add_body`](Self::add_body) named `id`.
    ///
    /// # Errors
    /// If the body is not in this cloth.
    pub fn body_mut(&mut self, id: BodyId) -> Result<&mut Body> {
        let index = self.find_body(id)?;
        Ok(&mut self.bodies[index])
    }

    /// Makes a garment's pinned vertices, and those with
    /// [`max_distances`](crate::PatternOptions::max_distances), follow the nearest surface of a
    /// body.
    ///
    /// They keep the places on the body that they have at the start of the next step. A new body
    /// starts in the pose of its first step, so give it the pose that the garment was modelled on.
    ///
    /// A bound garment has little friction against bodies and cloth, however hard it is pressed, so
    /// that a limb does not drag it along.
    ///
    /// # Errors
    /// If the garment or the body is not in this cloth, or the garment's pattern has no pin and no
    /// finite maximum distance.
    pub fn bind(&mut self, garment: GarmentId, body: BodyId) -> Result<()> {
        self.find_body(body)?;
        let garment = self.garment_mut(garment)?;
        if garment.pattern.0.targets.is_empty() {
            let problem =
                "it has nothing to hang by; see `PatternOptions::pins` and `max_distances`";
            return Err(Error::invalid("a garment that is bound to a body", problem));
        }
        garment.body = Some(body);
        garment.events.binds += 1;
        Ok(())
    }

    /// Gravity and wind.
    pub fn environment(&self) -> Environment {
        self.environment
    }

    /// Changes gravity and wind.
    ///
    /// # Errors
    /// If a value is not finite, or is out of its range.
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        environment.check()?;
        self.environment = environment;
        Ok(())
    }

    /// Records `frame_time` seconds of motion, then writing the positions and the normals.
    ///
    /// It runs the nearest whole number of substeps, carries the difference over to the next step,
    /// and returns that number. If the encoder is dropped, the step has not happened.
    ///
    /// # Errors
    /// If `frame_time` is negative or not finite, `batch` is of another [`Gpu`], or the lists of
    /// contacts do not fit the device's buffers. No time has then passed.
    pub fn step(&mut self, batch: &mut Batch<'_>, frame_time: f32) -> Result<u32> {
        self.step_with(batch, frame_time, &StepOptions::default())
    }

    /// As [`step`](Self::step), with poses to follow or vertex buffers of your own to fill.
    ///
    /// # Errors
    /// As [`step`](Self::step), and if:
    ///
    /// - a pose is for a garment or a body that is not in this cloth, or is its second in this
    ///   step;
    /// - a pose by joints is for a pattern with no skin, or has too few matrices;
    /// - a pose or an output is too short for its vertices or lacks `STORAGE` usage;
    /// - the positions and the normals would overwrite each other.
    pub fn step_with(
        &mut self,
        batch: &mut Batch<'_>,
        frame_time: f32,
        options: &StepOptions<'_>,
    ) -> Result<u32> {
        batch.gpu().check_same("the cloth", &self.gpu)?;
        check_at_least("`frame_time`", frame_time, 0.0)?;
        let parts: Vec<_> =
            self.garments.iter().chain(self.bodies.iter().map(|body| &body.0)).collect();
        let mut poses: Vec<_> = parts.iter().map(|_| None).collect();
        let mut set_pose = |index: usize, id: &dyn fmt::Debug, pose: &Pose<'_>| {
            if poses[index].replace(pose.bind(&self.gpu, parts[index])?).is_some() {
                return Err(Error::invalid(format_args!("{id:?}"), "it has two poses in one step"));
            }
            Ok(())
        };
        for (id, pose) in options.poses {
            set_pose(self.find(*id)?, id, pose)?;
        }
        for (id, pose) in options.body_poses {
            set_pose(self.garments.len() + self.find_body(*id)?, id, pose)?;
        }
        options.check_outputs(&self.gpu, self.vertex_count())?;

        let step = Step {
            garments: &self.garments,
            parts: &parts,
            poses: &poses,
            options: &self.options,
            outputs: options,
            environment: &self.environment,
            seconds: frame_time.min(self.options.max_frame_time),
        };
        self.solver.step(batch, &step)
    }

    /// Records writing one garment's positions, as the last step left them, for an engine that keeps
    /// each mesh in a buffer and a space of its own. `transform` takes the world to that space.
    ///
    /// # Errors
    /// If the garment is not in this cloth or has had no step, `transform` is not finite, `output`
    /// is too short for its vertices or lacks `STORAGE` usage, or `batch` is of another [`Gpu`].
    pub fn write_positions(
        &mut self,
        batch: &mut Batch<'_>,
        id: GarmentId,
        output: Attribute<'_>,
        transform: Affine3A,
    ) -> Result<()> {
        batch.gpu().check_same("the cloth", &self.gpu)?;
        if !transform.is_finite() {
            return Err(Error::invalid("the transform of an output", "it must be finite"));
        }
        let garment = &self.garments[self.find(id)?];
        self.solver.write_positions(batch, garment, output, transform)
    }

    /// Records finding where a ray in the world first meets a garment, as the last step left them.
    /// Bodies and colliders do not stop the ray.
    ///
    /// # Errors
    /// If `origin` is not finite, `direction` is zero or not finite, or `batch` is of another
    /// [`Gpu`].
    pub fn pick(
        &mut self,
        batch: &mut Batch<'_>,
        origin: Vec3,
        direction: Vec3,
    ) -> Result<Readback<Option<Pick>>> {
        batch.gpu().check_same("the cloth", &self.gpu)?;
        check_vector("the origin of a ray", origin)?;
        let bad = || Error::invalid("the direction of a ray", "it must be finite and not zero");
        self.solver.pick(batch, origin, direction.try_normalize().ok_or_else(bad)?)
    }

    /// Records reading how hard cloth pushed on each collider and body in the last step.
    ///
    /// # Errors
    /// If the cloth was made without [`ClothOptions::measure_loads`], or `batch` is of another
    /// [`Gpu`].
    pub fn read_loads(&mut self, batch: &mut Batch<'_>) -> Result<Readback<Loads>> {
        batch.gpu().check_same("the cloth", &self.gpu)?;
        if !self.options.measure_loads {
            let problem = "they are not measured; turn on `ClothOptions::measure_loads`";
            return Err(Error::invalid("a cloth's loads", problem));
        }
        self.solver.read_loads(batch)
    }

    /// The fabric that a garment behaves as: its own, with each stiffness capped at what is stable.
    ///
    /// Only the two compliances and the bending stiffness can differ. Their limits rise with the
    /// square of [`ClothOptions::substep_rate`].
    ///
    /// # Errors
    /// If the garment is not in this cloth.
    pub fn effective_fabric(&self, id: GarmentId) -> Result<Fabric> {
        let (Garment { pattern, fabric, .. }, rate) = (self.garment(id)?, self.options.rate());
        Ok(Stiffness::new(&pattern.0, fabric, rate).as_fabric(*fabric, rate))
    }

    /// The seconds that have been simulated.
    pub fn time(&self) -> f64 {
        self.solver.progress.clock.substeps as f64 / f64::from(self.options.rate())
    }

    /// The number of vertices in all the garments.
    pub fn vertex_count(&self) -> u32 {
        self.garments.last().map_or(0, |last| last.vertex_range().end)
    }

    /// World-space positions, three floats for each vertex: a storage and a vertex buffer. Like the
    /// normals and the indices, it is empty before the first step.
    pub fn positions(&self) -> &Buffer<f32> {
        &self.solver.progress.vertices.positions
    }

    /// Unit normals, laid out like the positions and smooth across seams.
    pub fn normals(&self) -> &Buffer<f32> {
        &self.solver.progress.vertices.normals
    }

    /// The triangles of all the garments: an index buffer.
    pub fn indices(&self) -> &Buffer<u32> {
        &self.solver.progress.vertices.indices
    }

    /// The triangles of [`indices`](Self::indices) on the CPU, welded, for tangents or normals of
    /// your own.
    ///
    /// It matches the buffers, so it is empty before the first step, and gains or loses a garment
    /// only with the next step. A step of zero seconds is enough. [`Pattern::indices`] needs no
    /// step.
    pub fn topology(&self) -> &Topology {
        self.solver.progress.vertices.topology()
    }

    /// A counter, in one element, of the times that contacts may have been missed since you last
    /// cleared it. It rises when a search finds more than [`ClothOptions::max_contacts`], a
    /// particle has more than [`ClothOptions::max_neighbors`], or a search is cut short, as in
    /// cloth that is crushed to a point.
    pub fn overflows(&self) -> &Buffer<u32> {
        &self.solver.shared.overflows
    }

    /// The GPU memory that it holds, with indices and vertex buffers.
    pub fn byte_len(&self) -> u64 {
        self.solver.byte_len()
    }

    fn parts(&self) -> impl Iterator<Item = &Garment> {
        self.garments.iter().chain(self.bodies.iter().map(|body| &body.0))
    }

    fn find(&self, id: GarmentId) -> Result<usize> {
        self.garments.binary_search_by_key(&id, Garment::id).map_err(|_| missing(id))
    }

    fn find_body(&self, id: BodyId) -> Result<usize> {
        self.bodies.binary_search_by_key(&id.0, |body| body.0.id).map_err(|_| missing(id))
    }

    fn renumber(&mut self) {
        let mut next = (0, 0);
        for garment in &mut self.garments {
            (garment.first_vertex, garment.first_index) = next;
            next = (garment.vertex_range().end, garment.index_range().end);
        }
    }
}

fn missing(id: impl fmt::Debug) -> Error {
    Error::invalid(format_args!("{id:?}"), "it was removed, or belongs to another cloth")
}

impl fmt::Debug for Cloth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cloth")
            .field("garments", &self.garments.len())
            .field("vertices", &self.vertex_count())
            .finish_non_exhaustive()
    }
}
