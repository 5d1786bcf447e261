//! The sorter and both renderers, against a CPU renderer and gsplat's pictures.

mod frames;

mod reference;
mod scenes;
mod tiles;
