// Writes every vertex's position in the world.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let vertex = job.item + thread.local_index;
    if vertex >= garments[g].vertices { return; }

    let particle = garments[g].first_particle + map_through(g, garments[g].tables.particle_of, vertex);
    let position = origins[g].position.xyz + unpack(particles[particle]).position;
    let at = params.spread.x + params.spread.y * (garments[g].first_vertex + vertex);
    positions[at] = position.x;
    positions[at + 1u] = position.y;
    positions[at + 2u] = position.z;
}
