// Provides a vertex stage whose one triangle covers the viewport, `nearest` to read a texture at a
// fragment without filtering, and the sRGB transfer functions. Expects nothing.

fn decode(encoded: vec3f) -> vec3f {
    let curve = pow((max(encoded, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4));
    return select(curve, encoded / 12.92, encoded <= vec3f(0.04045));
}

fn encode(linear_color: vec3f) -> vec3f {
    let curve = 1.055 * pow(max(linear_color, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curve, linear_color * 12.92, linear_color <= vec3f(0.0031308));
}

struct Varyings {
    @builtin(position) clip: vec4f,
    // From 0 to 1 across the viewport, which need not start at the target's corner.
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let uv = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0;
    return Varyings(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}

fn nearest(texture: texture_2d<f32>, uv: vec2f) -> vec4f {
    let size = textureDimensions(texture);
    return textureLoad(texture, min(vec2u(uv * vec2f(size)), size - 1u), 0);
}
