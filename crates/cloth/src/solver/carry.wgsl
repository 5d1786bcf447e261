// Moves the particles of a garment that was reset or teleported, or whose origin has moved.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    let shift = origins[g].shift;
    if shift.w == 0.0 || i >= garments[g].particles { return; }

    let at = garments[g].first_particle + i;
    var particle = unpack(particles[at]);
    particle.position = (garments[g].motion * vec4f(particle.position, 0.0)).xyz + shift.xyz;
    particle.displacement = (garments[g].motion * vec4f(particle.displacement, 0.0)).xyz;
    if particle.inverse_area == 0.0 {
        particle.position = targets[garments[g].first_target + particle.link].old_position.xyz;
    }
    particles[at] = pack(particle);
}
