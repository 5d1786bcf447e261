//! The last stage of a substep: collision detection and response, for garments that need more than
//! their particles projected out of colliders.
//!
//! Three kernels add to one buffer of corrections: [`balls`] for self-collision of particles,
//! [`surfaces`] for triangles and edges, and `shape_triangles.wgsl` for triangles against
//! colliders. `apply_corrections.wgsl` ends each iteration.

mod balls;
mod roles;
mod surfaces;

use std::sync::{Arc, Weak};

use glam::IVec4;
use gpu_core::{Arg, Batch, Buffer, Gpu, Shader};
use gpu_spatial::geometry_functions;

use super::advance::with_integration;
use super::layout::fit;
use super::records::Substep;
use super::shaders::{Lazy, job_shader, with_connectivity};
use super::storage::Storage;
use super::{Shared, Step};
use crate::collider::{CAPSULE, PLANE, Sweep};
use crate::loads::LOAD_WORDS;
use crate::particle::PackedParticle;
use crate::pattern::{LANDMARK_BITS, LANDMARK_STEP};
use crate::{ClothOptions, Result};
use balls::Balls;
use surfaces::Surfaces;

pub(super) use balls::ball_width;
pub(super) use roles::Roles;
pub(crate) use surfaces::max_contacts_on;

/// Collision detection runs once in this many substeps, and its lists serve until the next.
pub(super) const SEARCH_INTERVAL: u32 = 4;
/// The Jacobi iterations over all the contacts in a substep.
const ITERATIONS: u32 = 2;
/// Surfaces stay this many metres apart even if their fabrics have no thickness.
const MIN_THICKNESS: f32 = 2e-4;
/// The fixed-point unit of a displacement in `corrections`, in median edges of its pattern.
const CORRECTION_UNIT: f32 = 1.0 / (1 << 22) as f32;
/// The fixed-point unit of a particle's contact count.
const CONTACT_UNIT: f32 = 1.0 / 1024.0;
/// Set in a particle's contact count if it is on an intersection that is being untangled.
const TANGLED_BIT: i32 = 1 << 30;

fn with_loads(shader: Shader, measures_loads: bool) -> Shader {
    shader
        .source("loads.wgsl", include_str!("loads.wgsl"))
        .constant("MEASURES_LOADS", measures_loads)
        .constant("LOAD_WORDS", LOAD_WORDS)
        .atomic::<u32>("loads")
}

fn with_shapes(shader: Shader) -> Shader {
    shader
        .source("shapes.wgsl", include_str!("shapes.wgsl"))
        .constant("CAPSULE", CAPSULE)
        .constant("PLANE", PLANE)
        .read::<Sweep>("colliders")
}

/// Adds `collide_with_shapes` to a shader that declares `substep`.
pub(super) fn with_colliders(shader: Shader, measures_loads: bool) -> Shader {
    with_loads(with_shapes(shader), measures_loads)
        .source("colliders.wgsl", include_str!("colliders.wgsl"))
}

fn with_units(shader: Shader) -> Shader {
    shader
        .constant("CORRECTION_UNIT", CORRECTION_UNIT)
        .constant("CONTACT_UNIT", CONTACT_UNIT)
        .constant("TANGLED_BIT", TANGLED_BIT)
}

fn with_corrections(shader: Shader) -> Shader {
    with_units(shader)
        .source("corrections.wgsl", include_str!("corrections.wgsl"))
        .atomic::<i32>("corrections")
}

/// Adds `push_particles` to a shader that declares `substep`.
fn with_response(shader: Shader, measures_loads: bool) -> Shader {
    with_loads(with_counts(with_corrections(shader)), measures_loads)
        .source("response.wgsl", include_str!("response.wgsl"))
        .constant("MIN_THICKNESS", MIN_THICKNESS)
}

/// Adds `contact_counts`.
fn with_counts(shader: Shader) -> Shader {
    shader.source("counts.wgsl", include_str!("counts.wgsl")).read::<IVec4>("forces")
}

/// Adds `rest_of`, which reads `tables`.
fn with_rest(shader: Shader) -> Shader {
    shader.source("rest.wgsl", include_str!("rest.wgsl"))
}

fn with_landmarks(shader: Shader) -> Shader {
    shader
        .source("landmarks.wgsl", include_str!("landmarks.wgsl"))
        .constant("LANDMARK_BITS", LANDMARK_BITS)
        .constant("LANDMARK_STEP", LANDMARK_STEP)
}

pub(super) struct Contacts {
    shapes: Lazy,
    apply_corrections: Lazy,
    /// These two are kept when no garment needs them any more, so that their kernels compile only
    /// once.
    balls: gpu_core::Lazy<Balls>,
    surfaces: gpu_core::Lazy<Surfaces>,
    /// For each particle; `corrections.wgsl` describes them. They are zero between substeps.
    corrections: Buffer<IVec4>,
    /// The storage that the buffers were last sized for.
    sized_for: Weak<Storage>,
}

impl Contacts {
    pub(super) fn new(gpu: &Gpu, options: &ClothOptions) -> Result<Self> {
        let shapes = job_shader("cloth shapes", include_str!("shape_triangles.wgsl"))
            .include(&geometry_functions())
            .read::<PackedParticle>("particles")
            .param::<Substep>("substep");
        let apply_corrections = with_units(job_shader(
            "cloth apply corrections",
            include_str!("apply_corrections.wgsl"),
        ))
        .write::<IVec4>("corrections")
        .write::<IVec4>("forces")
        .param::<u32>("iteration")
        .param::<u32>("integrates")
        .param::<Substep>("substep");
        let measures_loads = options.measure_loads;
        Ok(Self {
            shapes: Lazy::kernel(
                gpu,
                with_response(with_shapes(with_connectivity(shapes)), measures_loads),
            ),
            apply_corrections: Lazy::kernel(
                gpu,
                with_colliders(with_integration(apply_corrections), measures_loads),
            ),
            balls: gpu_core::Lazy::new(gpu, Balls::new),
            surfaces: gpu_core::Lazy::new(gpu, move |gpu| Surfaces::new(gpu, measures_loads)),
            corrections: Buffer::new(gpu, "cloth corrections", 0)?,
            sized_for: Weak::new(),
        })
    }

    /// Sizes the buffers for `storage`. Returns whether it had changed, which invalidates the
    /// contact lists.
    pub(super) fn resize(
        &mut self,
        storage: &Arc<Storage>,
        options: &ClothOptions,
    ) -> Result<bool> {
        if self.sized_for.ptr_eq(&Arc::downgrade(storage)) {
            return Ok(false);
        }
        self.sized_for = Weak::new();
        let gpu = self.corrections.gpu().clone();
        let particles =
            if storage.jobs.contacts.is_empty() { 0 } else { storage.particles.capacity() };
        fit(&mut self.corrections, particles)?;
        if storage.balls > 0 || self.balls.used().is_some() {
            self.balls.get_mut()?.resize(&gpu, storage.balls, options.max_neighbors)?;
        }
        if storage.facets > 0 || self.surfaces.used().is_some() {
            self.surfaces.get_mut()?.resize(storage, options.max_contacts)?;
        }
        self.sized_for = Arc::downgrade(storage);
        Ok(true)
    }

    /// See [`Surfaces::follow_bodies`].
    pub(super) fn follow_bodies(
        &mut self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        shared: &Shared,
        binds: bool,
    ) -> Result<()> {
        if storage.facets > 0 {
            self.surfaces.get_mut()?.follow_bodies(batch, storage, shared, binds)?;
        }
        Ok(())
    }

    /// Records collision detection for this substep and the next few.
    pub(super) fn search(
        &mut self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        step: &Step<'_>,
        shared: &Shared,
        searches: u64,
    ) -> Result<()> {
        if storage.balls > 0 {
            self.balls.get_mut()?.search(batch, storage, &shared.overflows)?;
        }
        if storage.facets > 0 {
            self.surfaces.get_mut()?.search(batch, storage, step, shared, searches)?;
        }
        Ok(())
    }

    /// Records solving the contacts, then integrating the garments that have contacts.
    pub(super) fn record(
        &self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        shared: &Shared,
        substep: &Substep,
    ) -> Result<()> {
        if storage.jobs.contacts.is_empty() {
            return Ok(());
        }
        let words = self.corrections.cast::<i32>()?;
        let common: [Arg<'_>; 3] =
            [("forces", &*storage.forces), ("loads", &shared.loads), ("substep", substep)];
        let response = [&common[..], &[("corrections", &words)]].concat();
        let colliders: [Arg<'_>; 2] =
            [("particles", &*storage.particles), ("colliders", &shared.colliders)];
        if storage.balls > 0 {
            self.balls.get()?.separate(batch, storage, &words)?;
        }
        let surfaces = self.surfaces.used().filter(|_| storage.facets > 0);
        for iteration in 1..=ITERATIONS {
            let args = [&response[..], &colliders, &[("sides", &*storage.sides)]].concat();
            storage.dispatch(batch, &self.shapes, storage.jobs.shape_triangles, &args)?;
            if let Some(surfaces) = surfaces {
                surfaces.solve(batch, storage, &response)?;
            }
            let integrates = u32::from(iteration == ITERATIONS && surfaces.is_none());
            let own: [Arg<'_>; 4] = [
                ("corrections", &self.corrections),
                ("targets", &*storage.targets),
                ("iteration", &iteration),
                ("integrates", &integrates),
            ];
            storage.dispatch(
                batch,
                &self.apply_corrections,
                storage.jobs.contacts,
                &[&common[..], &colliders, &own].concat(),
            )?;
        }
        let finish =
            |surfaces: &Surfaces| surfaces.finish(batch, storage, &self.corrections, substep);
        surfaces.map_or(Ok(()), finish)
    }

    pub(super) fn byte_len(&self) -> u64 {
        let balls = self.balls.used().map_or(0, Balls::byte_len);
        self.corrections.byte_len() + balls + self.surfaces.used().map_or(0, Surfaces::byte_len)
    }
}
