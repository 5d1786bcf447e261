// Draws each instance as a disc: the one of `particles` that `order` names. A vertex is a corner of its
// quad.

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> Corner {
    let particle = particles[order[instance]];
    let offset = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let at = (particle.position.xy + offset * particle.radius) / particle.position.z;
    return Corner(vec4f(at, 0.5, 1.0), offset, particle.color);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return vec4f(corner.color.rgb, corner.color.a * step(length(corner.offset), 1.0));
}
