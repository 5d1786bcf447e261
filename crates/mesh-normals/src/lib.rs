// The README's examples draw, so they are tested only with that feature.
#![cfg_attr(any(feature = "draw", not(doctest)), doc = include_str!("../README.md"))]

mod attribute;
mod binding;
mod cpu;
mod creases;
#[cfg(feature = "draw")]
mod draw;
mod normals;
mod rings;
mod self_test;
mod table;
mod tangents;
mod topology;
mod weld;

pub use gpu_core::{self, Error, Result, glam};

pub use attribute::Attribute;
pub use cpu::vertex_normals;
pub use creases::Creases;
#[cfg(feature = "draw")]
pub use draw::{Mesh, MeshRenderer, PreparedMesh};
pub use normals::{Normals, NormalsOptions, Weighting};
pub use self_test::SELF_TEST;
pub use table::Table;
pub use tangents::{Tangents, TangentsOptions};
pub use topology::Topology;
pub use weld::Weld;

/// A corner whose angle has about this sine or less is degenerate. This is a few times the rounding
/// error of a cross product, so that GPUs with and without fused multiply-add agree on which are.
const MIN_SINE: f32 = 1e-6;
