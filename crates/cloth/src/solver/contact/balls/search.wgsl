// Fills the entry in `lists` of one particle's ball with the particles within reach of it.

// Balls closer than this many widths along the cloth are left to the springs between them.
const ADJACENT = 1.2;

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    if i >= garments[g].particles { return; }
    let ball = garments[g].first_ball + i;
    let home = rest_of(g, i);

    var count = 0u;
    var search = grid_within(centres[ball].xyz, 1.0);
    grid_only_groups(&search, g, g + 1u);
    while grid_next(&search) {
        let other = search.item - garments[g].first_ball;
        let rest = rest_of(g, other);
        let apart = max(distance(rest.position, home.position), landmark_gap(g, rest.landmarks, home.landmarks));
        if apart < ADJACENT * garments[g].ball_width { continue; }
        count++;
        let mark = select(0u, OVERLAPS_AT_REST, distance(rest.position, home.position) < garments[g].ball_width);
        if count <= params.max_neighbors { lists[count * params.balls + ball] = (garments[g].first_particle + other) | mark; }
    }
    lists[ball] = min(count, params.max_neighbors);
    if grid_cut_short(search) || count > params.max_neighbors { atomicAdd(&overflows[0], 1u); }
}
