// One thread ends a contact iteration for one of the `particles`. It applies and clears the
// particle's `corrections`, projects it out of its `colliders` again (adding to `loads`), and
// updates its reaction and contact count in `forces`. If `params.integrates`, it also integrates
// the position, for which pins read `targets`.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    if i >= garments[g].particles { return; }
    let at = garments[g].first_particle + i;
    let reaction_at = garments[g].first_reaction + i;

    let sum = corrections[at];
    let reaction = bitcast<vec4f>(forces[reaction_at]);
    if sum.w == 0 && reaction.w == 0.0 && params.integrates == 0u { return; }
    var particle = unpack(particles[at]);
    let before = particle.displacement;
    let contacts = f32(sum.w % TANGLED_BIT) * CONTACT_UNIT;
    if sum.w != 0 {
        corrections[at] = vec4i();
        // Its mass was split by the last iteration's count. If the count has grown, the sum
        // overshoots, and is scaled down.
        let scale = garments[g].material.spacing * CORRECTION_UNIT * min(max(abs(reaction.w), 1.0) / max(contacts, 1.0), 1.0);
        particle.displacement += vec3f(sum.xyz) * scale;
        particle = collide_with_shapes(g, particle);
    }
    // Later iterations find most contacts solved, but the next substep will have them all again, so
    // the largest count is kept.
    let count = max(contacts, f32(params.iteration > 1u) * abs(reaction.w));
    let signed_count = select(count, -max(count, 1.0), sum.w >= TANGLED_BIT);
    forces[reaction_at] = bitcast<vec4i>(vec4f(reaction.xyz + KEPT_REACTION * (particle.displacement - before), signed_count));
    if params.integrates == 1u { particle = integrate(g, particle); }
    particles[at] = pack(particle);
}
