// Applies an object's tint, opacity and clipping box, from `params.look`. `plain.wgsl` stands in for
// objects that have none.

fn is_clipped(center: vec3f) -> bool {
    return any(center < params.look.clip_min.xyz) || any(center > params.look.clip_max.xyz);
}

// The opacity is rounded as it will be stored, so that the splat's extent agrees with its record.
fn faded(opacity: f32) -> f32 {
    return quantizeToF16(opacity * params.look.tint.a);
}

fn tinted(color: vec3f) -> vec3f {
    return color * params.look.tint.rgb;
}
