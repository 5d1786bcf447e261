//! Shows that a shader would compile for Metal and DirectX, as far as naga can tell.

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// Panics if either backend refuses `wgsl`.
pub(crate) fn to_msl_and_hlsl(label: &str, wgsl: &str) {
    let module = naga::front::wgsl::parse_str(wgsl).expect("gpu-core has parsed it");
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .expect("gpu-core has validated it");

    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (_, translation) = msl::write_string(&module, &info, &options, &Default::default())
        .unwrap_or_else(|error| panic!("`{label}` does not translate to MSL: {error}"));
    for entry in translation.entry_point_names {
        entry.unwrap_or_else(|error| panic!("`{label}` does not translate to MSL: {error}"));
    }

    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let reflection = hlsl::Writer::new(&mut String::new(), &options, &Default::default())
        .write(&module, &info, None)
        .unwrap_or_else(|error| panic!("`{label}` does not translate to HLSL: {error}"));
    for entry in reflection.entry_point_names {
        entry.unwrap_or_else(|error| panic!("`{label}` does not translate to HLSL: {error}"));
    }
}
