// One thread evaluates the caller's `pose` for one target, and writes it to `goals`. A pose is
// either vertex positions, or joint matrices for linear blend skinning with the weights in
// `tables`. If the garment is new or was reset, the thread also poses one of the `particles`.

// A joint's matrix is column-major.
const MATRIX_FLOATS = 16u;
const TRANSLATION = 12u;

fn vector_at(at: u32) -> vec3f {
    return vec3f(pose[at], pose[at + 1u], pose[at + 2u]);
}

fn posed(g: u32, particle: u32, rest: vec3f) -> vec3f {
    let vertex = vertex_of_particle(g, particle);
    let offset = garments[g].pose_offset;
    if garments[g].pose_stride != 0u { return vector_at(offset + vertex * garments[g].pose_stride); }

    // Summed as offsets from the first joint, so that weights a rounding error short of one do
    // not pull a distant character towards the world's origin.
    let skin = skin_of_vertex(g, vertex);
    let base = vector_at(offset + MATRIX_FLOATS * skin.joints.x + TRANSLATION);
    var sum = vec3f();
    @unroll for (var k = 0u; k < 4u; k++) {
        let at = offset + MATRIX_FLOATS * skin.joints[k];
        let linear = mat3x3f(vector_at(at), vector_at(at + 4u), vector_at(at + 8u));
        sum += skin.weights[k] * (linear * rest + (vector_at(at + TRANSLATION) - base));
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
        let follower = follower_of_target(g, i);
        goals[garments[g].first_target + i] = vec4f(posed(g, follower.particle, follower.rest_position), 0.0);
    }
    if garments[g].reset == 1u && i < garments[g].particles {
        let at = garments[g].first_particle + i;
        var particle = unpack(particles[at]);
        particle.position = posed(g, i, particle.position);
        particles[at] = pack(particle);
    }
}
