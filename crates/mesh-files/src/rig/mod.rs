//! Skins, morph targets and animations, independent of any file format.

mod animation;
mod nodes;
mod pose;
mod skeleton;

pub use animation::Animation;
pub use pose::Pose;
pub use skeleton::Rig;

pub(crate) use animation::{Channel, Interpolation, Target};
pub(crate) use nodes::{Node, Transform, skinning_matrix, world_matrices};
pub(crate) use skeleton::{Joint, MorphTarget};
