//! Gaussian splat files, sorting and rendering on wgpu.

mod camera;

pub use gpu_core::{self, Error, Result, glam};

pub use camera::Camera;

mod scene;

pub use scene::{Antialiasing, Axes, Bounds, Scene, Splat};
