// Lays a picture of splats, premultiplied and sRGB-encoded, over a render target.

fn decode(encoded: vec3f) -> vec3f {
    let curve = pow((max(encoded, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4));
    return select(curve, encoded / 12.92, encoded <= vec3f(0.04045));
}

fn encode(light: vec3f) -> vec3f {
    let curve = 1.055 * pow(max(light, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curve, light * 12.92, light <= vec3f(0.0031308));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy);
    if any(pixel >= textureDimensions(picture)) {
        discard;
    }
    var color = textureLoad(picture, pixel, 0);
    if params.has_background != 0u {
        let behind = textureLoad(background, pixel, 0);
        let encoded = select(behind.rgb, encode(behind.rgb), LINEAR);
        color = vec4f(color.rgb + (1.0 - color.a) * encoded, 1.0);
    }
    if LINEAR {
        return vec4f(decode(color.rgb / max(color.a, 1e-6)) * color.a, color.a);
    }
    return color;
}
