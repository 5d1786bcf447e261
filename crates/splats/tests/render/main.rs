//! The sorter and both renderers, against a CPU renderer and gsplat's pictures.

mod budget;
mod editing;
mod embedding;
mod frames;
mod layer;
mod looks;
#[cfg(feature = "files")]
mod pictures;
mod reference;
mod scenes;
mod sorter;
#[cfg(feature = "files")]
mod streaming;
mod tiles;
