// One thread pushes one particle's ball out of its neighbours in `lists`, with friction. It reads
// `particles` and adds to the particle's own `corrections`. This is one Jacobi iteration: both
// balls of a contact compute it, and each takes its share by mass, which conserves momentum.

// Under-relaxation. A ball that lies on a layer touches about four others, whose corrections add
// up.
const RELAXATION = 0.4;
// The speed at which balls that overlap in the rest shape separate, in ball widths per substep.
const SEPARATION_SPEED = 0.005;

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    if i >= garments[g].particles { return; }
    let particle = unpack(particles[garments[g].first_particle + i]);
    if is_pinned(particle) { return; }

    let ball = garments[g].first_ball + i;
    let width = garments[g].ball_width;
    var change = vec3f();
    for (var k = 1u; k <= lists[ball]; k++) {
        let entry = lists[k * params.balls + ball];
        let other = unpack(particles[entry % OVERLAPS_AT_REST]);
        let relative = particle.displacement - other.displacement;
        let offset = (particle.position - other.position) + relative;
        if dot(offset, offset) >= width * width { continue; }
        let normal = unit_or_zero(offset);
        var depth = width - dot(offset, normal);
        if entry >= OVERLAPS_AT_REST { depth = clamp(SEPARATION_SPEED * width - dot(relative, normal), 0.0, depth); }
        let slide = relative - dot(relative, normal) * normal;
        let share = select(other.area / (particle.area + other.area), 1.0, is_pinned(other));
        change += share * (depth * normal - clamp_length(slide, garments[g].material.friction * depth));
    }
    if any(change != vec3f()) { add_correction(g, garments[g].first_particle + i, RELAXATION * change, 1.0); }
}
