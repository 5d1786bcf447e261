//! The first stage of a substep: the force of the fabric and of the air on every particle.

use glam::{IVec4, UVec2};
use gpu_core::{Batch, Gpu, Shader};

use super::records::Substep;
use super::shaders::{Lazy, job_shader, with_connectivity};
use super::storage::Storage;
use crate::Result;
use crate::particle::PackedParticle;
use crate::pattern::{ANGLE_UNIT, MAX_SPRING_STIFFNESS, MIN_TRIANGLE_AREA};
use crate::stiffness::LEAD;

/// The columns and rows of the tile of a sheet that one workgroup computes.
pub(super) const TILE: UVec2 = UVec2::new(32, 14);
/// The rows of a tile that one thread computes.
const ROWS_PER_THREAD: u32 = 2;

pub(super) struct Forces {
    sheet: Lazy,
    triangles: Lazy,
}

fn force_shader(label: &str, wgsl: &'static str) -> Shader {
    job_shader(label, wgsl)
        .source("force.wgsl", include_str!("force.wgsl"))
        .constant("LEAD", LEAD)
        .read::<PackedParticle>("particles")
        .param::<Substep>("substep")
}

impl Forces {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let sheet = force_shader("cloth sheet forces", include_str!("sheet.wgsl"))
            .workgroup_size([TILE.element_product() / ROWS_PER_THREAD])
            .constant("TILE_COLUMNS", TILE.x)
            .constant("TILE_ROWS", TILE.y)
            .constant("ROWS_PER_THREAD", ROWS_PER_THREAD)
            .write::<IVec4>("forces");
        let triangles = force_shader("cloth triangle forces", include_str!("triangles.wgsl"))
            .constant("ANGLE_UNIT", ANGLE_UNIT)
            .constant("MIN_TRIANGLE_AREA", MIN_TRIANGLE_AREA)
            .constant("MAX_SPRING_STIFFNESS", MAX_SPRING_STIFFNESS)
            .atomic::<i32>("forces");
        Self {
            sheet: Lazy::kernel(gpu, sheet),
            triangles: Lazy::kernel(gpu, with_connectivity(triangles)),
        }
    }

    pub(super) fn record(
        &self,
        batch: &mut Batch<'_>,
        storage: &Storage,
        substep: &Substep,
    ) -> Result<()> {
        let (particles, jobs) = (&*storage.particles, &storage.jobs);
        storage.dispatch(
            batch,
            &self.sheet,
            jobs.tiles,
            &[("particles", particles), ("forces", &*storage.forces), ("substep", substep)],
        )?;
        storage.dispatch(
            batch,
            &self.triangles,
            jobs.mesh_triangles,
            &[
                ("particles", particles),
                ("sides", &*storage.sides),
                ("forces", &storage.forces.cast::<i32>()?),
                ("substep", substep),
            ],
        )
    }
}
