#![doc = include_str!("../README.md")]

mod gpu;
mod problems;
mod simulation;
mod splatting;

pub use {cloth, gpu_core, splats};

pub use cloth::Fabric;
pub use gpu::{GpuPlugin, RenderGpu};
pub use simulation::{Cloth, ClothCollider, ClothGravity, ClothPlugin, Pins, Wind};
pub use splatting::{SplatScene, SplatSettings, Splats3d, SplatsPlugin};
