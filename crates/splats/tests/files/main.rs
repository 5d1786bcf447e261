//! Scenes in main memory, and reading and writing files. None of these tests needs a GPU.

mod cameras;
mod compare;
mod damaged;
mod gltf;
mod make;
mod ply;
mod quantised;
mod reader;
mod real;
mod scene;
