// Lays a picture of splats, premultiplied and sRGB-encoded, over a render target.

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    var color = nearest(picture, in.across);
    if params.has_background != 0u {
        let behind = nearest(background, in.across);
        let encoded = select(behind.rgb, encode(behind.rgb), LINEAR);
        color = vec4f(color.rgb + (1.0 - color.a) * encoded, 1.0);
    }
    if LINEAR {
        return vec4f(decode(color.rgb / max(color.a, 1e-6)) * color.a, color.a);
    }
    return color;
}
