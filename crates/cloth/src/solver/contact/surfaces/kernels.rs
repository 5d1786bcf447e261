//! The shaders of contact between surfaces.

use glam::{IVec4, UVec2, UVec4, Vec4};
use gpu_core::{Gpu, Shader};
use gpu_spatial::{Aabb, TreeSlot, geometry_functions};

use crate::particle::PackedParticle;
use crate::pattern::{Kind, PATCH_SIZE};
use crate::solver::advance::with_integration;
use crate::solver::contact::{
    MIN_THICKNESS, SEARCH_INTERVAL, with_counts, with_landmarks, with_response, with_rest,
};
use crate::solver::records::{self, Binding, Substep, Target};
use crate::solver::shaders::{Lazy, job_shader, particle_shader, with_connectivity};

/// A `Facet` in a buffer; see `facet.wgsl`.
pub(super) type PackedFacet = [UVec4; 4];
/// A `Pair` in a buffer; see `pair.wgsl` and `append.wgsl`.
pub(super) type PackedPair = [UVec4; 2];

pub(super) struct Kernels {
    pub(super) facets: Lazy,
    pub(super) drift: Lazy,
    pub(super) broad_phase: Lazy,
    pub(super) narrow_phase: Lazy,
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
        .constant("MIN_THICKNESS", MIN_THICKNESS)
}

/// Adds what the kernels of collision detection share.
fn with_detection(shader: Shader) -> Shader {
    with_facets(shader).atomic::<u32>("overflows").param::<u32>("first_body").param::<u32>("parts")
}

/// Adds `append`, and what it needs.
fn with_append(shader: Shader) -> Shader {
    with_detection(shader)
        .source("pair.wgsl", include_str!("pair.wgsl"))
        .source("append.wgsl", include_str!("append.wgsl"))
        .read::<PackedFacet>("facets")
        .atomic::<u32>("pairs")
}

/// A kernel that reads the tables, but takes no jobs.
fn table_shader(label: &str, wgsl: &'static str) -> Shader {
    particle_shader(label, wgsl).read::<UVec4>("tables").read::<records::Garment>("garments")
}

/// A kernel whose `wgsl` provides `visit`, which is called for every pair.
fn pair_shader(label: &str, wgsl: &'static str) -> Shader {
    with_basics(particle_shader(label, wgsl))
        .source("pair.wgsl", include_str!("pair.wgsl"))
        .source("for_each_pair.wgsl", include_str!("for_each_pair.wgsl"))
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
        let broad_phase =
            with_detection(particle_shader("cloth broad phase", include_str!("broad_phase.wgsl")))
                .read::<records::Garment>("garments")
                .slot("tree", TreeSlot)
                .read::<PackedFacet>("patches")
                .read::<Aabb>("boxes")
                .atomic::<u32>("candidates")
                .write::<PackedPair>("pairs");
        let narrow_phase =
            with_append(table_shader("cloth search", include_str!("narrow_phase.wgsl")))
                .source("near_pairs.wgsl", include_str!("near_pairs.wgsl"))
                .source("tangles.wgsl", include_str!("tangles.wgsl"))
                .read::<UVec2>("candidates")
                .read::<Vec4>("drifts");
        let behind = with_append(job_shader("cloth behind", include_str!("behind.wgsl")))
            .slot("tree", TreeSlot)
            .param::<u32>("lowest_layer");
        let solve =
            pair_shader("cloth pairs", include_str!("solve.wgsl")).param::<Substep>("substep");
        let guard = pair_shader("cloth guard", include_str!("guard.wgsl"))
            .source("push_out.wgsl", include_str!("push_out.wgsl"))
            .constant("MIN_THICKNESS", MIN_THICKNESS)
            .read::<Vec4>("drifts")
            .atomic::<i32>("corrections");
        let finish = with_integration(job_shader("cloth finish", include_str!("finish.wgsl")))
            .source("push_out.wgsl", include_str!("push_out.wgsl"))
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
            facets: Lazy::kernel(gpu, with_rest(with_connectivity(facets))),
            drift: Lazy::kernel(gpu, drift),
            broad_phase: Lazy::kernel(gpu, broad_phase),
            narrow_phase: Lazy::kernel(gpu, with_rest(narrow_phase)),
            behind: Lazy::kernel(gpu, with_connectivity(behind)),
            solve: Lazy::kernel(gpu, with_response(solve, measures_loads)),
            guard: Lazy::kernel(gpu, with_counts(guard)),
            finish: Lazy::kernel(gpu, finish),
            bind: Lazy::kernel(gpu, with_connectivity(bind)),
        }
    }
}
