// The functions of `look.wgsl`, for an object with no tint, opacity or clipping box of its own.

fn is_clipped(center: vec3f) -> bool {
    return false;
}

fn faded(opacity: f32) -> f32 {
    return opacity;
}

fn tinted(color: vec3f) -> vec3f {
    return color;
}
