//! Cloth simulation on wgpu.
