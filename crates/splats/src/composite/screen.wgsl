// A triangle that covers the viewport, and reading a picture of splats there.

fn decode(encoded: vec3f) -> vec3f {
    let curve = pow((max(encoded, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4));
    return select(curve, encoded / 12.92, encoded <= vec3f(0.04045));
}

fn encode(light: vec3f) -> vec3f {
    let curve = 1.055 * pow(max(light, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curve, light * 12.92, light <= vec3f(0.0031308));
}

struct Varyings {
    @builtin(position) clip: vec4f,
    // From 0 to 1 across the viewport, which need not start at the target's corner.
    @location(0) across: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let across = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0;
    return Varyings(vec4f(2.0 * across.x - 1.0, 1.0 - 2.0 * across.y, 0.0, 1.0), across);
}

fn nearest(texture: texture_2d<f32>, across: vec2f) -> vec4f {
    let size = textureDimensions(texture);
    return textureLoad(texture, min(vec2u(across * vec2f(size)), size - 1u), 0);
}
