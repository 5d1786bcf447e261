//! Gaussian splat files, sorting and rendering on wgpu.

mod camera;
mod files;

pub use gpu_core::{self, Error, Result, glam};

pub use camera::Camera;

mod scene;

#[cfg(feature = "cameras")]
pub use files::Cameras;
pub use files::{FileError, FileErrorKind, Format, SceneReader, Warning};
pub use scene::{Antialiasing, Axes, Bounds, Scene, Splat};
