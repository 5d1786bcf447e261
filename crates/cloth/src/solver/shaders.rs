//! What the cloth's shaders are built from.

use glam::UVec4;
use gpu_core::{Kernel, Shader};

use super::jobs::BLOCK;
use super::records;
use crate::NONE;
use crate::particle::Particle;
use crate::pattern::{PARTICLE_BITS, Side};

/// A kernel that is compiled when a garment first needs it, unless the `Gpu` is warmed up.
pub(super) type Lazy = gpu_core::Lazy<Kernel>;

/// A shader with `Particle`, `particle.wgsl` and `vectors.wgsl`.
pub(super) fn particle_shader(label: &str, wgsl: &'static str) -> Shader {
    Shader::new(label, wgsl)
        .source("particle.wgsl", include_str!("particle.wgsl"))
        .source("vectors.wgsl", include_str!("vectors.wgsl"))
        .structure::<Particle>()
        .workgroup_size([BLOCK])
        .zero_workgroup_memory(false)
        .constant("BLOCK", BLOCK)
        .constant("NONE", NONE)
}

/// A shader whose workgroups each take one of some [`Jobs`](super::jobs::Jobs).
pub(super) fn job_shader(label: &str, wgsl: &'static str) -> Shader {
    particle_shader(label, wgsl)
        .source("tables.wgsl", include_str!("tables.wgsl"))
        .read::<UVec4>("tables")
        .read::<records::Garment>("garments")
        .param::<u32>("jobs")
}

/// Adds `corners_of`, which reads `sides`.
pub(super) fn with_connectivity(shader: Shader) -> Shader {
    shader
        .source("connectivity.wgsl", include_str!("connectivity.wgsl"))
        .constant("PARTICLE_BITS", PARTICLE_BITS)
        .read::<Side>("sides")
}
