//! The cloth against known answers, and against the ways a frame loop uses it.

mod contact;
mod frames;
mod meshes;
mod pins;
mod rig;
mod self_collision;
mod settings;
mod sheets;
