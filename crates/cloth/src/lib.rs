#![doc = include_str!("../README.md")]

mod cloth;
mod collider;
mod garment;
mod pattern;
mod progress;
mod settings;
mod solver;
mod step;

pub use gpu_core::{self, Error, Result, glam};
pub use mesh_normals::{self, Attribute, Weld};

pub use cloth::{Cloth, ClothOptions};
pub use collider::Collider;
pub use garment::{Garment, GarmentId};
pub use pattern::{Pattern, PatternOptions};
pub use settings::{Environment, Fabric};
pub use step::{Pose, StepOptions};

/// Stands for an absent index or table, here and in the shaders.
const NONE: u32 = u32::MAX;

/// A length or an index that the limits on a [`Pattern`] and a [`Cloth`] keep within 32 bits.
fn word(value: usize) -> u32 {
    u32::try_from(value).expect("sizes are checked when patterns are built and added")
}
