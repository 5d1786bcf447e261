// The entry point of the kernels that fill a vertex attribute. One thread writes `vertex_value`,
// which the including shader provides, for one vertex to `output`. `params.offset_stride` is the
// output's layout in floats. Expects `particles`.

fn position_of(g: u32, particle: u32) -> vec3f {
    return bitcast<vec3f>(particles[garments[g].first_particle + particle][0].xyz);
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let vertex = job.item + thread.local_index;
    if vertex >= garments[g].vertices { return; }
    let value = vertex_value(g, particle_of_vertex(g, vertex));
    let at = params.offset_stride.x + params.offset_stride.y * (garments[g].first_vertex + vertex);
    output[at] = value.x;
    output[at + 1u] = value.y;
    output[at + 2u] = value.z;
}
