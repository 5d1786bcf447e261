// Writes the position of one vertex of one garment to `output`, from its particle, in the space that
// `params.transform` takes the world to.

fn main(thread: Thread) {
    if thread.index >= thread.count { return; }
    let g = params.garment;
    let particle = unpack(particles[garments[g].first_particle + particle_of_vertex(g, thread.index)]);
    // The two parts are added last, where they are both small, so that a garment far away keeps its detail.
    let origin = params.transform * vec4f(garments[g].origin.xyz, 1.0);
    let position = origin + params.transform * vec4f(particle.position, 0.0);
    let at = params.spread.x + params.spread.y * thread.index;
    @unroll for (var k = 0u; k < 3u; k++) { output[at + k] = position[k]; }
}
