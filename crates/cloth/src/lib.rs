// The README's examples draw, so they are tested only with that feature.
#![cfg_attr(any(feature = "draw", not(doctest)), doc = include_str!("../README.md"))]

mod body;
mod cloth;
mod collider;
#[cfg(feature = "draw")]
mod draw;
mod edits;
mod garment;
mod loads;
mod options;
mod particle;
mod pattern;
mod self_test;
mod settings;
mod solver;
mod step;
mod stiffness;

pub use gpu_core::{self, Error, Result, glam};
pub use mesh_normals::{self, Attribute, Weld};
#[cfg(feature = "draw")]
pub use mesh_normals::{Mesh, MeshRenderer, PreparedMesh};

pub use body::{Body, BodyId};
pub use cloth::Cloth;
pub use collider::Collider;
pub use garment::{Garment, GarmentId};
pub use loads::{Load, Loads};
pub use options::{ClothOptions, Contact};
pub use pattern::{BodyMesh, BodyOptions, Pattern, PatternOptions};
pub use self_test::SELF_TEST;
pub use settings::{Environment, Fabric};
pub use solver::Pick;
pub use step::{Pose, StepOptions};

/// Stands for an absent index or table, here and in the shaders.
const NONE: u32 = u32::MAX;

/// A number that no other call in this process returns, and that is greater than all before it.
fn unique_id() -> u64 {
    static NEXT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
    NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}

/// A length or an index that the limits on a [`Pattern`] and a [`Cloth`] keep within 32 bits.
fn word(value: usize) -> u32 {
    u32::try_from(value).expect("sizes are checked when patterns are built and added")
}
