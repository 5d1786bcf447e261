//! The property suite and the tests that span crates are in `tests/`. This library only has rustdoc
//! compile the Rust in the manual.

macro_rules! pages {
    ($($module:ident: $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $module {}
    )*};
}

pages! {
    readme: "README.md",
    architecture: "docs/architecture.md",
    cloth: "docs/cloth.md",
    devices: "docs/devices.md",
    embedding: "docs/embedding.md",
    gpu_arrays: "docs/gpu-arrays.md",
    gpu_sort: "docs/gpu-sort.md",
    gpu_spatial: "docs/gpu-spatial.md",
    kernels: "docs/kernels.md",
    mesh_normals: "docs/mesh-normals.md",
    splat_editing: "docs/splat-editing.md",
    splat_files: "docs/splat-files.md",
    splat_streaming: "docs/splat-streaming.md",
    splats: "docs/splats.md",
}
