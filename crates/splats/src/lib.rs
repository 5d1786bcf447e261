#![doc = include_str!("../README.md")]

mod budget;
pub mod bundles;
mod camera;
mod composite;
mod files;
mod gpu_scene;
mod layer;
mod levels;
mod options;
mod project;
mod quads;
mod scene;
mod self_test;
mod sorter;
mod stream;
mod tiles;

pub use gpu_arrays;
pub use gpu_core::{self, Error, Result, glam};

pub use camera::Camera;
pub use composite::{ColorSpace, Compositor};
#[cfg(feature = "cameras")]
pub use files::Cameras;
pub use files::{FileError, FileErrorKind, Format, SceneReader, SceneWriter};
pub use gpu_scene::GpuScene;
pub use layer::Layer;
pub use levels::Levels;
pub use options::{Object, RenderOptions};
pub use project::Pick;
pub use quads::QuadRenderer;
pub use scene::{Antialiasing, Axes, Bounds, Scene, SortBy, Splat, Warning};
pub use self_test::SELF_TEST;
pub use sorter::{SortBits, Sorter};
#[cfg(feature = "sog")]
pub use stream::Source;
pub use stream::{Stream, StreamOptions};
pub use tiles::{TileRenderer, TileTarget, TileUsage};
