// One thread predicts where one of the `particles` will be halfway to the next search. It writes
// that to `centres`, and the particle's garment to `owners`, as input for the hash grid. Centres
// are in units of the garment's search radius, so that one cell size serves every garment.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    if i >= garments[g].particles { return; }
    let particle = unpack(particles[garments[g].first_particle + i]);
    let halfway = particle.position + particle.displacement * (f32(SEARCH_INTERVAL + 1u) / 2.0);
    centres[garments[g].first_ball + i] = vec4f(halfway / (REACH * garments[g].ball_width), 0.0);
    owners[garments[g].first_ball + i] = g;
}
