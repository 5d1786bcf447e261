// One thread applies a reset, a teleport or a shift of the garment's origin to one of the
// `particles`, and puts a pin at the start of its entry in `targets`. In `forces` it clears the
// particle's force, and rotates or clears its reaction.
//
// If the substep's duration has changed by the factor `params.rescale`, it also rescales the
// displacement, which is a velocity, and the reaction, which is an acceleration.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    if (garments[g].shift.w == 0.0 && params.rescale == 1.0) || i >= garments[g].particles { return; }

    let at = garments[g].first_particle + i;
    var particle = unpack(particles[at]);
    particle.position = (garments[g].motion * vec4f(particle.position, 0.0)).xyz + garments[g].shift.xyz;
    particle.displacement = (garments[g].motion * vec4f(particle.displacement, 0.0)).xyz * params.rescale;
    if is_pinned(particle) && particle.link != NONE {
        particle.position = targets[garments[g].first_target + particle.link].old_position.xyz;
    }
    particles[at] = pack(particle);
    forces[garments[g].levels[0].first_node + i] = vec4i(0, 0, 0, bitcast<i32>(particle.area));
    let reaction_at = garments[g].first_reaction + i;
    let old = bitcast<vec4f>(forces[reaction_at]);
    let reaction = vec4f((garments[g].motion * vec4f(old.xyz, 0.0)).xyz * params.rescale * params.rescale, old.w);
    forces[reaction_at] = select(bitcast<vec4i>(reaction), vec4i(), garments[g].reset == 1u);
}
