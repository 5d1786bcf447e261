//! Vertex normals and tangents of moving meshes, on wgpu.
