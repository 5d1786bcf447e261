// Provides `pack`, `unpack` and `is_pinned`. Expects the struct `Particle`.
//
// A particle is stored as two vectors, because NVIDIA's driver loads and stores the members of a
// struct one at a time, which takes up to three times as many memory accesses.

fn unpack(stored: array<vec4u, 2>) -> Particle {
    let first = bitcast<vec4f>(stored[0]);
    return Particle(first.xyz, first.w, bitcast<vec3f>(stored[1].xyz), stored[1].w);
}

fn pack(particle: Particle) -> array<vec4u, 2> {
    let first = vec4f(particle.position, particle.area);
    return array(bitcast<vec4u>(first), vec4u(bitcast<vec3u>(particle.displacement), particle.link));
}

fn is_pinned(particle: Particle) -> bool {
    return particle.area < 0.0;
}
