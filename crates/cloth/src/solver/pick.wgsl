// One thread intersects the ray with one triangle, from `particles` and `sides`, and lowers word
// `params.round` of `result`. Three dispatches find the least (distance, garment, vertex) in
// lexicographic order, one word each, so ties break the same way on every run.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let triangle = job.item + thread.local_index;
    if triangle >= garments[g].triangles { return; }

    let corners = corners_of(g, triangle);
    let at = garments[g].first_particle + corners;
    let points = array(unpack(particles[at.x]).position, unpack(particles[at.y]).position, unpack(particles[at.z]).position);
    let hit = ray_hits_triangle(params.origin - garments[g].origin.xyz, params.direction, points[0], points[1], points[2]);
    if !hit.hit { return; }
    let max_weight = max(hit.weights.x, max(hit.weights.y, hit.weights.z));
    let nearest = select(select(corners.z, corners.y, hit.weights.y == max_weight), corners.x, hit.weights.x == max_weight);
    // Positive floats have the same order as their bits.
    let keys = vec3u(bitcast<u32>(abs(hit.distance)), g, vertex_of_particle(g, nearest));
    for (var earlier = 0u; earlier < params.round; earlier++) {
        if atomicLoad(&result[earlier]) != keys[earlier] { return; }
    }
    atomicMin(&result[params.round], keys[params.round]);
}
