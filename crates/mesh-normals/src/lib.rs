// The README's examples draw, so they are tested only with that feature.
#![cfg_attr(any(feature = "draw", not(doctest)), doc = include_str!("../README.md"))]

mod attribute;
mod bound;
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

/// A corner whose angle has about this sine or less is degenerate. It is a few times the rounding
/// error of a cross product, so that a GPU that fuses multiplies and adds agrees with one that does not.
const FLAT: f32 = 1e-6;
