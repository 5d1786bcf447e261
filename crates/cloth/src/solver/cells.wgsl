// The spatial hash. Cells are as wide as a list reaches.

// Where a particle will be halfway through the substeps that its list serves for.
fn halfway(particle: Particle) -> vec3f {
    return particle.position + particle.displacement * (f32(INTERVAL + 1u) / 2.0);
}

// Which of the cloth's particles a ball of garment `g` is.
fn particle_of(g: u32, ball: u32) -> u32 {
    return garments[g].first_particle + (ball - garments[g].first_contact);
}

fn cell_of(g: u32, position: vec3f) -> vec3i {
    return vec3i(floor(position / (REACH * garments[g].contact_distance)));
}

// With 4,096 keys or more, no two of the 27 cells around a ball share one.
fn key_of(g: u32, cell: vec3i, keys: u32) -> u32 {
    return dot(vec4u(bitcast<vec3u>(cell), g), vec4u(1u, 1619u, 31337u, 2654435761u)) & (keys - 1u);
}
