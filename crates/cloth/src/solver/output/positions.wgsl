// Provides `vertex_value` for `vertex.wgsl`, so that one thread writes one vertex's world position
// to `output`, from `particles`.

fn vertex_value(g: u32, particle: u32) -> vec3f {
    return garments[g].origin.xyz + position_of(g, particle);
}
