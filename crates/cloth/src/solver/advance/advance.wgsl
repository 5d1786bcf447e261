// One thread updates one particle's displacement, which is its velocity times a substep. It adds
// the acceleration from `forces` and `nodes`, then projects the particle onto its position
// constraints (`targets`) and out of its `colliders`. It writes `particles` and the particle's
// reaction in `forces`, and adds to `loads`. It also integrates the position, unless the garment
// has contacts to solve first.
//
// A projection moves one particle alone, while the levels spread a force over the particle's
// neighbours, so a steady push from a constraint or a contact would dent the cloth. The correction
// is therefore kept as the particle's reaction. The next substep sends the reaction through the
// levels like a force, and subtracts it from the particle so that it is not counted twice.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    if i >= garments[g].particles { return; }
    let at = garments[g].first_particle + i;
    let force_at = garments[g].levels[0].first_node + i;
    let reaction_at = garments[g].first_reaction + i;

    var particle = unpack(particles[at]);
    // `w` is the particle's contact count; see `contact/counts.wgsl`.
    let reaction = bitcast<vec4f>(forces[reaction_at]);
    let force = particle_force(forces[force_at], reaction.xyz, garments[g].material.force_unit).xyz;
    var acceleration = force * (garments[g].levels[0].gain / particle.area) - reaction.xyz;
    if garments[g].level_count > 1u { acceleration += from_parents(g, 0u, i); }
    // A mesh's triangles add their forces atomically, so the sum is cleared for the next substep.
    if garments[g].first_side != NONE { forces[force_at] = vec4i(0, 0, 0, bitcast<i32>(particle.area)); }

    if is_pinned(particle) {
        particle.displacement = pinned_displacement(g, particle);
    } else {
        particle.displacement += acceleration - garments[g].material.damping * particle.displacement;
        let unconstrained = particle.displacement;
        particle.displacement = constrained_displacement(g, i, particle);
        particle = collide_with_shapes(g, particle);
        forces[reaction_at] = bitcast<vec4i>(vec4f(KEPT_REACTION * (particle.displacement - unconstrained), reaction.w));
    }
    if garments[g].has_contacts == 0u { particle = integrate(g, particle); }
    particles[at] = pack(particle);
}
