// Writes every vertex's position in the world.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let first = job.item + thread.local_index;

    var places: array<vec3f, RUN>;
    @unroll for (var k = 0u; k < RUN; k++) {
        let vertex = min(first + k * BLOCK, garments[g].vertices - 1u);
        let particle = garments[g].first_particle + map_through(g, garments[g].tables.particle_of, vertex);
        places[k] = origins[g].position.xyz + unpack(particles[particle]).position;
    }
    @unroll for (var k = 0u; k < RUN; k++) {
        let vertex = first + k * BLOCK;
        if vertex < garments[g].vertices {
            let at = params.spread.x + params.spread.y * (garments[g].first_vertex + vertex);
            positions[at] = places[k].x;
            positions[at + 1u] = places[k].y;
            positions[at + 2u] = places[k].z;
        }
    }
}
