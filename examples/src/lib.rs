//! Cloth, mesh normals and Gaussian splats on the GPU, from the command line or in a window.
