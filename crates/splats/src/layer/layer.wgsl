// One fragment blends one pixel of the splats over the pass. The vertex stage is in `screen.wgsl`.
//
// Reads `picture`, the splats' mean z in `distances`, and in a linear pass `background`. Writes a
// premultiplied colour, at the depth of that z. With SOLID it keeps the pixels whose alpha is at
// least 0.5, for the pipeline that writes depth; without, it keeps the others.

struct Fragment {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Splats are trained to blend in sRGB-encoded values, but the pass blends in linear light. Returns
// the premultiplied colour whose linear blend over `behind` equals that encoded blend. The result
// stays close for an MSAA sample whose colour differs from `behind`.
fn over_linear(color: vec4f, behind: vec3f) -> vec4f {
    let mixed = decode(color.rgb + (1.0 - color.a) * encode(behind));
    // Take the transmittance that black splats would have, so that the colour to add is not
    // negative.
    let brightest = max(max(behind.r, behind.g), max(behind.b, 1e-6));
    let transmittance = decode((1.0 - color.a) * encode(vec3f(brightest))).r / brightest;
    return vec4f(max(mixed - transmittance * behind, vec3f()), 1.0 - transmittance);
}

@fragment
fn fragment(in: Varyings) -> Fragment {
    let color = nearest(picture, in.uv);
    if color.a <= 0.0 || (color.a >= 0.5) != SOLID { discard; }
    let z = nearest(distances, in.uv).x;
    let terms = params.depth_terms;
    let depth = terms.x + terms.y * select(1.0 / max(z, 1e-20), z, params.orthographic == 1u);
    if !LINEAR { return Fragment(color, saturate(depth)); }
    return Fragment(over_linear(color, nearest(background, in.uv).rgb), saturate(depth));
}
