// One thread builds one particle's neighbour list. It searches the `grid` of `centres` for
// particles of the same garment, and leaves out those that are adjacent at rest (`tables`). It
// writes `lists`, and adds to `overflows` if the list is incomplete.

// Particles closer than this along the cloth, in ball widths, never collide: springs keep them
// apart.
const ADJACENT_DISTANCE = 1.2;

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    if i >= garments[g].particles { return; }
    let ball = garments[g].first_ball + i;
    let own_rest = rest_of(g, i);

    var count = 0u;
    var search = grid_within(centres[ball].xyz, 1.0);
    grid_only_groups(&search, g, g + 1u);
    while grid_next(&search) {
        let other = search.item - garments[g].first_ball;
        let rest = rest_of(g, other);
        let rest_distance = max(distance(rest.position, own_rest.position), landmark_gap(g, rest.landmarks, own_rest.landmarks));
        if rest_distance < ADJACENT_DISTANCE * garments[g].ball_width { continue; }
        count++;
        let flag = select(0u, OVERLAPS_AT_REST, distance(rest.position, own_rest.position) < garments[g].ball_width);
        if count <= params.max_neighbors { lists[count * params.balls + ball] = (garments[g].first_particle + other) | flag; }
    }
    lists[ball] = min(count, params.max_neighbors);
    if grid_cut_short(search) || count > params.max_neighbors { atomicAdd(&overflows[0], 1u); }
}
