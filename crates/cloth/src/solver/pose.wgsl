// Reads the caller's pose for each target, and for every particle of a garment that starts afresh.

fn vector_at(at: u32) -> vec3f {
    return vec3f(pose[at], pose[at + 1u], pose[at + 2u]);
}

fn posed(g: u32, vertex: u32, rest: vec3f) -> vec3f {
    let offset = garments[g].pose_offset;
    if garments[g].pose_stride != 0u { return vector_at(offset + vertex * garments[g].pose_stride); }

    // Summed as offsets from the first joint, so that weights a rounding error short of one do
    // not pull a distant character towards the world's origin.
    let skin = garments[g].tables.skin + 6u * vertex;
    let base = vector_at(offset + 16u * (look_up(g, skin, 0u) & 0xffffu) + 12u);
    var sum = vec3f();
    for (var i = 0u; i < 4u; i++) {
        let at = offset + 16u * extractBits(look_up(g, skin, i / 2u), 16u * (i % 2u), 16u);
        let linear = mat3x3f(vector_at(at), vector_at(at + 4u), vector_at(at + 8u));
        sum += bitcast<f32>(look_up(g, skin, 2u + i)) * (linear * rest + (vector_at(at + 12u) - base));
    }
    return base + sum;
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    if garments[g].pose_buffer != params.pose_buffer { return; }
    let i = job.item + thread.local_index;

    if i < garments[g].targets {
        let record = garments[g].tables.targets + 5u * i;
        let rest = vec3u(look_up(g, record, 2u), look_up(g, record, 3u), look_up(g, record, 4u));
        let goal = posed(g, look_up(g, record, 0u), bitcast<vec3f>(rest));
        goals[garments[g].first_target + i] = vec4f(goal, 0.0);
    }
    if garments[g].reset == 1u && i < garments[g].particles {
        let at = garments[g].first_particle + i;
        let vertex = map_through(g, garments[g].tables.vertex_of, i);
        var particle = unpack(particles[at]);
        particle.position = posed(g, vertex, particle.position);
        particles[at] = pack(particle);
    }
}
