// Lists the balls within reach of each ball.

// Bounds the work when a garment is crushed into a point.
const MAX_IN_CELL = 1024u;
// Balls closer than this many contact distances at rest are left to the constraints between them.
const ADJACENT = 1.2;

fn main(thread: Thread) {
    if thread.index >= thread.count { return; }
    let position = sorted[thread.index].position;
    let ball = sorted[thread.index].owner;
    let home = rest[ball];
    let g = home.owner;
    let reach = REACH * garments[g].contact_distance;
    let adjacent = ADJACENT * garments[g].contact_distance;
    let cell = cell_of(g, position);

    var count = 0u;
    var crowded = false;
    for (var around = 0; around < 27; around++) {
        let key = key_of(g, cell + vec3i(around % 3, around / 3 % 3, around / 9) - 1, arrayLength(&cells));
        let run = cells[key];
        // Cells are never cleared: an empty one has a stale run, which now starts at another key.
        if keys[run.x] != key { continue; }
        crowded = crowded || run.y - run.x > MAX_IN_CELL;
        for (var at = run.x; at < min(run.y, run.x + MAX_IN_CELL); at++) {
            let other = sorted[at];
            let gap = other.position - position;
            if dot(gap, gap) >= reach * reach { continue; }
            let other_home = rest[other.owner];
            let gap_at_rest = other_home.position - home.position;
            if other_home.owner != g || dot(gap_at_rest, gap_at_rest) < adjacent * adjacent { continue; }
            count++;
            if count <= params.max_neighbors {
                lists[count * thread.count + ball] = particle_of(g, other.owner);
            }
        }
    }
    lists[ball] = min(count, params.max_neighbors);
    if crowded || count > params.max_neighbors { atomicAdd(&overflows[0], 1u); }
}
