// One thread writes the position of one vertex of garment `params.garment` to `output`, from
// `particles`. `params.transform` takes it from the world to the caller's space, and
// `params.offset_stride` is the output's layout in floats.

fn main(thread: Thread) {
    if thread.index >= thread.count { return; }
    let g = params.garment;
    let particle = unpack(particles[garments[g].first_particle + particle_of_vertex(g, thread.index)]);
    // The origin and the particle are transformed apart and added last, so that a garment far from
    // the world's origin keeps its precision in its own space.
    let origin = params.transform * vec4f(garments[g].origin.xyz, 1.0);
    let position = origin + params.transform * vec4f(particle.position, 0.0);
    let at = params.offset_stride.x + params.offset_stride.y * thread.index;
    @unroll for (var k = 0u; k < 3u; k++) { output[at + k] = position[k]; }
}
