//! The shaders of contact between surfaces.

use glam::{IVec4, UVec2, UVec4, Vec4};
use gpu_core::{Gpu, Shader};
use gpu_spatial::{Aabb, TreeSlot, geometry_functions};

use crate::particle::PackedParticle;
use crate::pattern::{Kind, PATCH_SIZE};
use crate::solver::advance::with_integration;
use crate::solver::contact::{
    LEAST_THICKNESS, SEARCH_INTERVAL, with_counts, with_landmarks, with_response, with_rest,
};
use crate::solver::records::{self, Binding, Substep, Target};
use crate::solver::shaders::{Lazy, job_shader, particle_shader, with_surface};

/// `facet.wgsl` and `pair.wgsl` describe these.
pub(super) type PackedFacet = [UVec4; 4];
pub(super) type PackedPair = [UVec4; 2];

pub(super) struct Kernels {
    pub(super) facets: Lazy,
    pub(super) drift: Lazy,
    pub(super) near_patches: Lazy,
    pub(super) search: Lazy,
    pub(super) behind: Lazy,
    pub(super) solve: Lazy,
    pub(super) guard: Lazy,
    pub(super) finish: Lazy,
    pub(super) bind: Lazy,
}

fn with_basics(shader: Shader) -> Shader {
    shader
        .include(&geometry_functions())
        .constant("CLOTH", Kind::Cloth as u32)
        .constant("SOLID_BODY", Kind::SolidBody as u32)
        .constant("SEARCH_INTERVAL", SEARCH_INTERVAL)
        .read::<PackedParticle>("particles")
}

fn with_facets(shader: Shader) -> Shader {
    with_landmarks(with_basics(shader))
        .source("facet.wgsl", include_str!("facet.wgsl"))
        .constant("PATCH_SIZE", PATCH_SIZE)
        .constant("LEAST_THICKNESS", LEAST_THICKNESS)
}

/// A kernel that is part of a search.
fn searching(shader: Shader) -> Shader {
    with_facets(shader).atomic::<u32>("overflows").param::<u32>("first_body").param::<u32>("parts")
}

/// A kernel that appends pairs.
fn appending(shader: Shader) -> Shader {
    searching(shader)
        .source("pair.wgsl", include_str!("pair.wgsl"))
        .source("append.wgsl", include_str!("append.wgsl"))
        .read::<PackedFacet>("facets")
        .atomic::<u32>("pairs")
}

/// A kernel that reads the tables, but takes no jobs.
fn table_shader(label: &str, wgsl: &'static str) -> Shader {
    particle_shader(label, wgsl).read::<UVec4>("tables").read::<records::Garment>("garments")
}

/// A kernel that visits every pair.
fn visiting(label: &str, wgsl: &'static str) -> Shader {
    with_basics(particle_shader(label, wgsl))
        .source("pair.wgsl", include_str!("pair.wgsl"))
        .source("listed.wgsl", include_str!("listed.wgsl"))
        .read::<records::Garment>("garments")
        .read::<PackedPair>("pairs")
}

impl Kernels {
    pub(super) fn new(gpu: &Gpu, measures_loads: bool) -> Self {
        let facets = with_facets(job_shader("cloth facets", include_str!("facets.wgsl")))
            .write::<PackedFacet>("facets")
            .write::<PackedFacet>("patches")
            .write::<Aabb>("boxes")
            .write::<u32>("groups");
        let drift = particle_shader("cloth drift", include_str!("drift.wgsl"))
            .read::<records::Garment>("garments")
            .read::<PackedParticle>("particles")
            .write::<Vec4>("drifts")
            .write::<UVec2>("candidates")
            .write::<PackedPair>("pairs")
            .param::<u32>("keeps_behind");
        let near_patches =
            searching(particle_shader("cloth near patches", include_str!("near_patches.wgsl")))
                .read::<records::Garment>("garments")
                .slot("tree", TreeSlot)
                .read::<PackedFacet>("patches")
                .read::<Aabb>("boxes")
                .atomic::<u32>("candidates")
                .write::<PackedPair>("pairs");
        let search = appending(table_shader("cloth search", include_str!("search.wgsl")))
            .source("tangles.wgsl", include_str!("tangles.wgsl"))
            .read::<UVec2>("candidates")
            .read::<Vec4>("drifts");
        let behind = appending(job_shader("cloth behind", include_str!("behind.wgsl")))
            .slot("tree", TreeSlot)
            .param::<u32>("lowest_layer");
        let solve = visiting("cloth pairs", include_str!("solve.wgsl")).param::<Substep>("substep");
        let guard = visiting("cloth guard", include_str!("guard.wgsl"))
            .source("shove.wgsl", include_str!("shove.wgsl"))
            .constant("LEAST_THICKNESS", LEAST_THICKNESS)
            .read::<Vec4>("drifts")
            .atomic::<i32>("corrections");
        let finish = with_integration(job_shader("cloth finish", include_str!("finish.wgsl")))
            .source("shove.wgsl", include_str!("shove.wgsl"))
            .write::<IVec4>("forces")
            .read::<Vec4>("drifts")
            .write::<IVec4>("corrections")
            .param::<Substep>("substep");
        let bind = with_facets(job_shader("cloth bind", include_str!("bind.wgsl")))
            .slot("tree", TreeSlot)
            .write::<Target>("targets")
            .atomic::<u32>("overflows")
            .write::<Binding>("bindings");
        Self {
            facets: Lazy::kernel(gpu, with_rest(with_surface(facets))),
            drift: Lazy::kernel(gpu, drift),
            near_patches: Lazy::kernel(gpu, near_patches),
            search: Lazy::kernel(gpu, with_rest(search)),
            behind: Lazy::kernel(gpu, with_surface(behind)),
            solve: Lazy::kernel(gpu, with_response(solve, measures_loads)),
            guard: Lazy::kernel(gpu, with_counts(guard)),
            finish: Lazy::kernel(gpu, finish),
            bind: Lazy::kernel(gpu, with_surface(bind)),
        }
    }
}
