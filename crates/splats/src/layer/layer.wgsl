// Blends one pixel of `picture` over the pass, at the depth of its splats' mean in `distances`.
// One pipeline takes the pixels that are mostly splats and writes that depth, and another the rest.

struct Fragment {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Splats mix with what is behind them in encoded values. This is the premultiplied colour that gives
// that mix when it is blended over `light` in linear light. It stays close for a sample that differs.
fn over_linear(color: vec4f, light: vec3f) -> vec4f {
    let mixed = decode(color.rgb + (1.0 - color.a) * encode(light));
    // What black splats would let through. The blend can only add to it.
    let brightest = max(max(light.r, light.g), max(light.b, 1e-6));
    let through = decode((1.0 - color.a) * encode(vec3f(brightest))).r / brightest;
    return vec4f(max(mixed - through * light, vec3f()), 1.0 - through);
}

@fragment
fn fragment(in: Varyings) -> Fragment {
    let color = nearest(picture, in.across);
    if color.a <= 0.0 || (color.a >= 0.5) != SOLID { discard; }
    let z = nearest(distances, in.across).x;
    let terms = params.depth_terms;
    let depth = terms.x + terms.y * select(1.0 / max(z, 1e-20), z, params.orthographic == 1u);
    if !LINEAR { return Fragment(color, saturate(depth)); }
    return Fragment(over_linear(color, nearest(background, in.across).rgb), saturate(depth));
}
