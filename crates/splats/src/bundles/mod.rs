//! How splats lie in [`gpu_arrays`], and the WGSL that loads and stores them.
//!
//! With these, your own writers and kernels generate, animate or edit the arrays of a
//! [`GpuScene`](crate::GpuScene). Shaders see a splat as
//!
//! ```wgsl
//! struct Splat { center: vec3f, scale: vec3f, rotation: vec4f, color: vec3f, opacity: f32 }
//! ```
//!
//! whose fields mean what those of [`Splat`](crate::Splat) do; the rotation is x, y, z, w. Band `n`
//! of the spherical harmonics is an `array<vec3f, 2n + 1>`.
//!
//! ```
//! use splats::gpu_arrays::ComputeWriter;
//! use splats::gpu_core::{Gpu, Shader};
//! use splats::{Result, bundles};
//!
//! fn lifter(gpu: &Gpu) -> Result<ComputeWriter> {
//!     let lift = Shader::new("lift", "
//!         fn texels(index: u32) -> Texels {
//!             var splat = rest_splat(index);
//!             splat.center.y += 1.0;
//!             let packed = pack_splat(splat);
//!             return Texels(packed.a, packed.b);
//!         }").include(&bundles::splat_reader("rest"));
//!     ComputeWriter::new(gpu, &[bundles::splats()], &lift, &Default::default())
//! }
//! ```

pub(crate) mod pack;
mod sh;

use gpu_arrays::{Bundle, Format, Reader, Store};
use gpu_core::Shader;

pub use sh::Band;

/// The 32-byte splat, in the channels `a` and `b` of a bundle named `splats`.
///
/// The centre is `f32`. Colour and opacity are `f16`, and are not clamped to 1. Scales run from
/// 2⁻⁴⁰ to 2²⁴ in steps of 0.07%, and a rotation's components have 15 bits. Zero is transparent.
pub fn splats() -> Bundle {
    Bundle::new("splats").channel("a", Format::Uint32x4).channel("b", Format::Uint32x4)
}

/// What a [`Sorter`](crate::Sorter) sorts by: one `f32`, in the channel `depth` of a bundle named
/// `sort_keys`. A splat is visible if its depth is positive and finite.
pub fn sort_keys() -> Bundle {
    Bundle::new("sort_keys").channel("depth", Format::Float32)
}

/// Declares `Splat` and these, for a shader to [include](Shader::include):
///
/// ```wgsl
/// fn pack_splat(splat: Splat) -> PackedSplat  // .a and .b
/// fn unpack_splat(a: vec4u, b: vec4u) -> Splat
/// ```
pub fn splat_functions() -> Shader {
    Shader::new("splat.wgsl", include_str!("splat.wgsl"))
}

/// The [`splat_functions`], a slot `name` that a scene's arrays fill, and
/// `fn name_splat(index: u32) -> Splat`. Past the count, splats are transparent.
pub fn splat_reader(name: &str) -> Shader {
    let load = format!(
        "fn {name}_splat(index: u32) -> Splat {{
    return unpack_splat({name}_load_a(index), {name}_load_b(index));
}}"
    );
    splat_functions().source(name, load).slot(name, Reader::new(&splats()))
}

/// The [`splat_functions`], a slot `name` that `arrays.target("splats")` fills, and
/// `fn name_store_splat(index: u32, splat: Splat)`.
pub fn splat_store(name: &str) -> Shader {
    let store = format!(
        "fn {name}_store_splat(index: u32, splat: Splat) {{
    let packed = pack_splat(splat);
    {name}_store_a(index, packed.a);
    {name}_store_b(index, packed.b);
}}"
    );
    splat_functions().source(name, store).slot(name, Store::new(&splats()))
}
