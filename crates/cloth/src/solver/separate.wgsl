// Pushes touching balls apart, with friction. Each gathers its own half of every contact, so
// momentum is kept and nothing is atomic.

// A ball that lies on a layer touches about four others at once, and each takes this much of the job.
const RELAXATION = 0.4;

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    if i >= garments[g].particles { return; }
    let at = garments[g].first_particle + i;
    var particle = unpack(before[at]);

    if garments[g].first_contact != NONE && particle.inverse_area != 0.0 {
        let ball = garments[g].first_contact + i;
        let apart = garments[g].contact_distance;
        let friction = garments[g].material.friction;
        let count = lists[ball];
        var change = vec3f();
        for (var k = 1u; k <= count; k++) {
            let other = unpack(before[lists[k * params.balls + ball]]);
            let relative = particle.displacement - other.displacement;
            let gap = (particle.position - other.position) + relative;
            if dot(gap, gap) >= apart * apart { continue; }
            let normal = unit_or_zero(gap);
            let depth = apart - dot(gap, normal);
            let slide = relative - dot(relative, normal) * normal;
            let share = particle.inverse_area / (particle.inverse_area + other.inverse_area);
            change += share * (depth * normal - grip(slide, friction * depth));
        }
        particle.displacement += RELAXATION * change;
    }
    after[at] = pack(particle);
}
