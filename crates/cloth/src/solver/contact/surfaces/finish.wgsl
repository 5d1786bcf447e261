// One thread ends the substep for one of the `particles`. It reads and clears what `guard.wgsl`
// left in `corrections`: it adds the push out of a body, and scales the displacement back towards
// the garment's entry in `drifts`. Then it integrates the position, for which pins read `targets`.
// The push is also added to the particle's reaction in `forces`.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    if i >= garments[g].particles { return; }
    let at = garments[g].first_particle + i;

    var particle = unpack(particles[at]);
    let guarded = corrections[at];
    if (guarded.x | guarded.w) != 0 {
        corrections[at] = vec4i();
        let push_out = unpack_push_out(guarded.x);
        particle.displacement = mix(particle.displacement + push_out, drifts[g].xyz, bitcast<f32>(guarded.w));
        let reaction_at = garments[g].first_reaction + i;
        forces[reaction_at] = bitcast<vec4i>(bitcast<vec4f>(forces[reaction_at]) + vec4f(KEPT_REACTION * push_out, 0.0));
    }
    particles[at] = pack(integrate(g, particle));
}
