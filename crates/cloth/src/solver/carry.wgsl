// Moves the particles of a garment that was reset or teleported, or whose origin has moved.

fn carry(g: u32, i: u32, shift: vec3f) {
    let at = garments[g].first_particle + i;
    var particle = unpack(particles[at]);
    particle.position = (garments[g].motion * vec4f(particle.position, 0.0)).xyz + shift;
    particle.displacement = (garments[g].motion * vec4f(particle.displacement, 0.0)).xyz;
    if particle.inverse_area == 0.0 {
        particle.position = targets[garments[g].first_target + particle.link].old_position.xyz;
    }
    particles[at] = pack(particle);
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let shift = origins[job.garment].shift;
    if shift.w == 0.0 { return; }
    let end = min(job.item + RUN * BLOCK, garments[job.garment].particles);
    for (var i = job.item + thread.local_index; i < end; i += BLOCK) {
        carry(job.garment, i, shift.xyz);
    }
}
