// One fragment reads one pixel of `picture`, which is premultiplied and sRGB-encoded, and writes it
// premultiplied in the pass's colour space. If `params.has_background`, it first blends the pixel
// over `background` in encoded values, and the result is opaque.
//
// The vertex stage is in `screen.wgsl`.

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    var color = nearest(picture, in.uv);
    if params.has_background != 0u {
        let behind = nearest(background, in.uv);
        let encoded = select(behind.rgb, encode(behind.rgb), LINEAR);
        color = vec4f(color.rgb + (1.0 - color.a) * encoded, 1.0);
    }
    if LINEAR {
        return vec4f(decode(color.rgb / max(color.a, 1e-6)) * color.a, color.a);
    }
    return color;
}
