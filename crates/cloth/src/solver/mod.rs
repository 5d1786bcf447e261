//! The kernels, and the order that a step runs them in.
//!
//! This is XPBD with small substeps and one iteration (Macklin, Müller and Chentanez 2016; Macklin
//! and others 2019). Between substeps a particle has a position and the displacement that forces
//! alone would give it. A substep corrects those displacements, and `advance.wgsl` then moves each
//! particle and works out its next one.

mod neighbours;
mod prepare;
mod records;
mod storage;

use glam::{UVec2, Vec3, Vec4};
use gpu_core::{Arg, Batch, Buffer, Gpu, Kernel, Shader};
use rustc_hash::FxHashMap;

use crate::collider::{CAPSULE, PLANE, Sweep};
use crate::pattern::{ANCHOR_BITS, Edge, NO_TETHER, PATCH_PARTICLES, PATCH_THREADS};
use crate::progress::{Clock, Progress};
use crate::step::BoundPose;
use crate::{Attribute, ClothOptions, Environment, Garment, NONE, Result};
use neighbours::SelfCollision;
use records::{Origin, Substep, Target};
use storage::Jobs;

pub(crate) use neighbours::Neighbours;
pub(crate) use records::{PackedParticle, Particle};
pub(crate) use storage::Storage;

/// The threads in a workgroup that takes one item each.
const BLOCK: u32 = 128;
/// The items for each thread of the kernels that do little with one.
const RUN: u32 = 4;
/// The threads in a workgroup of `sheet.wgsl`, which loads four particles for each.
const TILE_THREADS: u32 = 192;
/// The columns and rows that such a workgroup finishes, out of the 32 by 24 that it loads.
const TILE_INTERIOR: UVec2 = UVec2::new(28, 18);
/// Oblique to every axis, so that a wind from any side moves both. In cycles for each gust length.
const GUST_WAVES: [Vec3; 2] = [Vec3::new(0.8, 0.15, 0.58), Vec3::new(-0.25, 0.33, 0.3)];

/// What one step works from.
pub(crate) struct Step<'a> {
    pub(crate) garments: &'a [Garment],
    /// One for each garment.
    pub(crate) poses: &'a [Option<BoundPose>],
    pub(crate) options: &'a ClothOptions,
    pub(crate) environment: &'a Environment,
    pub(crate) substeps: u32,
}

pub(crate) struct Solver {
    pose: Kernel,
    follow: Kernel,
    aim: Kernel,
    carry: Kernel,
    write: Kernel,
    /// These are the large ones, and are compiled when a garment first needs them.
    sheets: FxHashMap<SheetNeeds, Kernel>,
    mesh: Option<MeshKernels>,
    self_collision: Option<SelfCollision>,
    colliders: Buffer<Sweep>,
    pub(crate) overflows: Buffer<u32>,
}

/// `Particle`, and the functions that turn one into a [`PackedParticle`] and back.
fn particle_shader() -> Shader {
    Shader::new("particle.wgsl", include_str!("particle.wgsl")).structure::<Particle>()
}

/// A kernel whose workgroups each take one of some [`Jobs`].
fn job_shader(label: &str, wgsl: &'static str) -> Shader {
    Shader::new(label, wgsl)
        .source("jobs.wgsl", include_str!("jobs.wgsl"))
        .include(&particle_shader())
        .workgroup_size([BLOCK])
        .zero_workgroup_memory(false)
        .constant("BLOCK", BLOCK)
        .constant("RUN", RUN)
        .constant("NONE", NONE)
        .read::<u32>("words")
        .read::<records::Garment>("garments")
        .param::<u32>("jobs")
}

/// A kernel that ends a substep.
fn advancing_shader(label: &str, wgsl: &'static str) -> Shader {
    job_shader(label, wgsl)
        .source("advance.wgsl", include_str!("advance.wgsl"))
        .source("colliders.wgsl", include_str!("colliders.wgsl"))
        .constant("ANCHOR_BITS", ANCHOR_BITS)
        .constant("NO_TETHER", NO_TETHER)
        .constant("CAPSULE", CAPSULE)
        .constant("PLANE", PLANE)
        .read::<PackedParticle>("before")
        .write::<PackedParticle>("after")
        .read::<Target>("targets")
        .read::<Origin>("origins")
        .read::<Sweep>("colliders")
        .param::<Substep>("substep")
}

/// The parts of the sheets' kernel that are left out unless some sheet needs them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SheetNeeds {
    bending: bool,
    /// Whether more than its first tether holds a particle.
    more_limits: bool,
}

fn sheet_kernel(gpu: &Gpu, needs: SheetNeeds) -> Result<Kernel> {
    let shader = advancing_shader("cloth sheet", include_str!("sheet.wgsl"))
        .source("sheet_bending.wgsl", include_str!("sheet_bending.wgsl"))
        .workgroup_size([TILE_THREADS])
        .constant("THREADS", TILE_THREADS)
        .constant("BENDS", needs.bending)
        .constant("MORE_LIMITS", needs.more_limits)
        .constant("INTERIOR_COLUMNS", TILE_INTERIOR.x)
        .constant("INTERIOR_ROWS", TILE_INTERIOR.y);
    Kernel::new(gpu, &shader)
}

struct MeshKernels {
    patches: Kernel,
    advance: Kernel,
}

impl MeshKernels {
    fn new(gpu: &Gpu) -> Result<Self> {
        let patches = job_shader("cloth patches", include_str!("patches.wgsl"))
            .workgroup_size([PATCH_THREADS])
            .constant("THREADS", PATCH_THREADS)
            .constant("PARTICLES", PATCH_PARTICLES)
            .read::<Edge>("edges")
            .write::<PackedParticle>("particles");
        let advance =
            advancing_shader("cloth mesh", include_str!("mesh.wgsl")).constant("MORE_LIMITS", true);
        Ok(Self { patches: Kernel::new(gpu, &patches)?, advance: Kernel::new(gpu, &advance)? })
    }
}

impl Step<'_> {
    fn sheet_needs(&self) -> SheetNeeds {
        let sheets = || self.garments.iter().filter(|garment| garment.pattern.0.grid.is_some());
        SheetNeeds {
            bending: sheets().any(|sheet| sheet.fabric.bending_stiffness > 0.0),
            more_limits: sheets().any(|sheet| sheet.pattern.0.tables.has_more_limits()),
        }
    }
}

impl Storage {
    /// Records a kernel that was built on [`job_shader`].
    fn dispatch(
        &self,
        batch: &mut Batch<'_>,
        kernel: &Kernel,
        jobs: Jobs,
        more: &[Arg<'_>],
    ) -> Result<()> {
        if jobs.is_empty() {
            return Ok(());
        }
        let shared: [Arg<'_>; 3] =
            [("words", &self.words), ("garments", &self.garments), ("jobs", &jobs.offset)];
        kernel.dispatch(batch, jobs.size(), &[&shared, more].concat())
    }
}

impl Solver {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        let kernel = |shader: Shader| Kernel::new(gpu, &shader);
        Ok(Self {
            pose: kernel(
                job_shader("cloth pose", include_str!("pose.wgsl"))
                    .read::<f32>("pose")
                    .param::<u32>("pose_buffer")
                    .write::<Vec4>("goals")
                    .write::<PackedParticle>("particles"),
            )?,
            follow: kernel(
                Shader::new("cloth follow", include_str!("follow.wgsl"))
                    .include(&particle_shader())
                    .read::<records::Garment>("garments")
                    .read::<PackedParticle>("particles")
                    .write::<Origin>("origins"),
            )?,
            aim: kernel(
                job_shader("cloth aim", include_str!("aim.wgsl"))
                    .read::<Origin>("origins")
                    .read::<Vec4>("goals")
                    .write::<Target>("targets")
                    .param::<u32>("moving"),
            )?,
            carry: kernel(
                job_shader("cloth carry", include_str!("carry.wgsl"))
                    .read::<Origin>("origins")
                    .read::<Target>("targets")
                    .write::<PackedParticle>("particles"),
            )?,
            write: kernel(
                job_shader("cloth positions", include_str!("write.wgsl"))
                    .read::<Origin>("origins")
                    .read::<PackedParticle>("particles")
                    .write::<f32>("positions")
                    .param::<[u32; 2]>("spread"),
            )?,
            sheets: FxHashMap::default(),
            mesh: None,
            self_collision: None,
            colliders: Buffer::new(gpu, "cloth colliders", 0)?,
            overflows: Buffer::new(gpu, "cloth overflows", 1)?,
        })
    }

    /// Records a step and updates `progress`. Returns whether it filled any state afresh.
    pub(crate) fn record(
        &mut self,
        batch: &mut Batch<'_>,
        step: &Step<'_>,
        progress: &mut Progress,
    ) -> Result<bool> {
        let replaced = Self::allocate(batch, step, progress)?;
        let needs = step.sheet_needs();
        if !progress.storage.tile_jobs.is_empty() && !self.sheets.contains_key(&needs) {
            self.sheets.insert(needs, sheet_kernel(batch.gpu(), needs)?);
        }
        if !progress.storage.mesh_jobs.is_empty() && self.mesh.is_none() {
            self.mesh = Some(MeshKernels::new(batch.gpu())?);
        }
        if progress.neighbours.is_some() && self.self_collision.is_none() {
            self.self_collision = Some(SelfCollision::new(batch.gpu())?);
        }
        let reset = batch.stage("prepare", |batch| self.prepare(batch, step, progress))?;
        batch.stage("substeps", |batch| self.substeps(batch, step, progress))?;
        Ok(replaced || reset)
    }

    fn substeps(
        &mut self,
        batch: &mut Batch<'_>,
        step: &Step<'_>,
        progress: &mut Progress,
    ) -> Result<()> {
        let Progress { storage, neighbours, clock, .. } = progress;
        let sheet = self.sheets.get(&step.sheet_needs());
        let [mut before, mut after] = storage.particles.each_ref();
        for remaining in (0..step.substeps).rev() {
            if let (Some(kernels), Some(lists)) = (&mut self.self_collision, &neighbours) {
                if clock.neighbours_last == 0 {
                    kernels.search(batch, storage, lists, before, &self.overflows)?;
                    clock.neighbours_last = neighbours::INTERVAL;
                }
                clock.neighbours_last -= 1;
                kernels.separate(batch, storage, lists, [before, after])?;
                (before, after) = (after, before);
            }
            let args: [Arg<'_>; 6] = [
                ("before", before),
                ("after", after),
                ("targets", &storage.targets),
                ("origins", &storage.origins),
                ("colliders", &self.colliders),
                ("substep", &tick(clock, step, remaining)),
            ];
            if let Some(kernel) = sheet {
                storage.dispatch(batch, kernel, storage.tile_jobs, &args)?;
            }
            if let Some(MeshKernels { patches, advance }) = &self.mesh {
                let state: [Arg<'_>; 2] = [("edges", &storage.edges), ("particles", before)];
                for &jobs in &storage.patch_jobs {
                    storage.dispatch(batch, patches, jobs, &state)?;
                }
                storage.dispatch(batch, advance, storage.mesh_jobs, &args)?;
            }
            (before, after) = (after, before);
        }
        // Were the state left in either buffer, a dropped encoder would leave it in doubt.
        if !std::ptr::eq(before, &storage.particles[0]) {
            after.copy_from(batch, 0, before, ..)?;
        }
        Ok(())
    }

    /// Records writing the position of every vertex.
    pub(crate) fn write(
        &self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        positions: Attribute<'_>,
    ) -> Result<()> {
        let (positions, spread) =
            positions.as_floats(batch.gpu(), "positions", 3, storage.topology.vertex_count())?;
        storage.dispatch(
            batch,
            &self.write,
            storage.vertex_runs,
            &[
                ("origins", &storage.origins),
                ("particles", &storage.particles[0]),
                ("positions", &positions),
                ("spread", &spread),
            ],
        )
    }

    pub(crate) fn byte_len(&self) -> u64 {
        let sort = self.self_collision.as_ref().map_or(0, SelfCollision::byte_len);
        self.colliders.byte_len() + self.overflows.byte_len() + sort
    }
}

/// Moves the clock on by a substep that has `remaining` more after it, and returns its parameters.
fn tick(clock: &mut Clock, step: &Step<'_>, remaining: u32) -> Substep {
    let (Environment { gravity, wind, gust_strength, gust_length, .. }, rate) =
        (*step.environment, step.options.rate());
    clock.substeps += 1;
    clock.blown += (wind / rate / gust_length).as_dvec3();
    #[expect(clippy::cast_possible_truncation, reason = "a fraction of a cycle")]
    let wave =
        |wave: Vec3| (wave / gust_length).extend(-wave.as_dvec3().dot(clock.blown).fract() as f32);
    Substep {
        gravity: gravity / (rate * rate),
        remaining: remaining as f32 / step.substeps as f32,
        wind: wind / rate,
        share: 1.0 / step.substeps as f32,
        gust_waves: GUST_WAVES.map(wave),
        gust_strength: Vec4::splat(gust_strength),
    }
}
