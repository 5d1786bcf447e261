// Draws each normal as a ribbon that faces the eye, since WebGPU's lines are one pixel wide.
//
// One instance is one vertex of the mesh, whose position and normal it reads from the vertex
// buffers. Each of its four vertices places a corner, and fragments write plain orange.

const ORANGE = vec3f(1.0, 0.55, 0.1);

@vertex
fn vertex(
    @builtin(vertex_index) corner: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
) -> @builtin(position) vec4f {
    let root = (params.view * vec4f(position, 1.0)).xyz;
    let along = (params.view * vec4f(normal, 0.0)).xyz;
    let depth = abs(root.z);
    let across = cross(along, root / depth);
    let half_width = clamp(0.04 * params.length, 0.0003 * depth, 0.0014 * depth);
    let side = across / max(length(across), 1e-6) * select(-half_width, half_width, (corner & 1u) != 0u);
    return params.projection * vec4f(root + along * params.length * f32(corner >> 1u) + side, 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return vec4f(select(ORANGE, pow(ORANGE, vec3f(2.2)), LINEAR_TARGET), 1.0);
}
