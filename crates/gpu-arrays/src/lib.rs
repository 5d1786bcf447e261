//! Texture-backed GPU arrays with readers, writers and stores, on wgpu.
