//! Gaussian splat files, sorting and rendering on wgpu.
