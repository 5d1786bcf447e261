// One thread applies one of the `holds`: it grabs, pins or releases a particle. It writes
// `particles`, and the particle's area and reaction in `forces`. If the pattern pins that particle,
// it also turns off the tethers to it in `targets`.

// As an anchor's maximum distance, this makes its tethers too long ever to pull.
const UNLIMITED_DISTANCE = 1e30;

fn main(thread: Thread) {
    if thread.index >= thread.count { return; }
    let hold = holds[thread.index];
    let g = hold.garment;
    let at = garments[g].first_particle + hold.particle;
    var particle = unpack(particles[at]);
    particle.area = hold.area;
    particle.link = hold.link;
    if is_pinned(particle) {
        particle.displacement = ((hold.goal - garments[g].origin.xyz) - particle.position) * hold.fraction;
    }
    particles[at] = pack(particle);
    forces[garments[g].levels[0].first_node + hold.particle].w = bitcast<i32>(hold.area);
    forces[garments[g].first_reaction + hold.particle] = vec4i();
    if hold.anchor != NONE { targets[garments[g].first_target + hold.anchor].position.w = UNLIMITED_DISTANCE; }
}
