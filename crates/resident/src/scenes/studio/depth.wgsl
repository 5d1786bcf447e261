// Draws a mesh into one of the depth maps that `light.wgsl` reads. One vertex reads a position from
// the vertex buffer, and projects it with `params.to_map`. Only the depth is kept.

@vertex
fn vertex(@location(0) position: vec3f) -> @builtin(position) vec4f {
    let point = params.to_map * vec4f(position, 1.0);
    return vec4f(point.xy, point.z / DEPTH_RANGE + 0.5, 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return vec4f(0.0);
}
