// Stretch and bending in a mesh. A workgroup takes one patch through all its colours in workgroup
// memory; `patches.rs` describes the patches.

const PI = 3.14159265;

// Positions with inverse areas, and displacements.
var<workgroup> places: array<vec4f, PARTICLES>;
var<workgroup> moves: array<vec3f, PARTICLES>;

// Turns the two triangles on an edge towards their angle at rest. The arguments are the corners
// as seen from the edge's first end, and the inverse areas of all four.
fn bend(span: vec3f, near: vec3f, far: vec3f, weights: vec4f, rest: f32, stiffness: f32) -> mat4x3f {
    let squared = dot(span, span);
    let near_normal = cross(span, near);
    let far_normal = cross(far, span);
    let areas = vec2f(dot(near_normal, near_normal), dot(far_normal, far_normal));
    if min(areas.x, areas.y) <= max(1e-8 * squared * squared, TINY) { return mat4x3f(); }

    let inverse_length = inverseSqrt(squared);
    let sine = dot(cross(near_normal, far_normal), span) * inverse_length;
    let cosine = dot(near_normal, far_normal);
    // Some GPUs have no `atan2` for a cosine of exactly zero.
    var error = atan2(sine, select(cosine, 1e-30, cosine == 0.0)) - rest;
    error -= 2.0 * PI * round(error / (2.0 * PI));

    // The angle's gradient at each corner (Bridson, Marino and Fedkiw 2003).
    let at_near = near_normal * (-squared * inverse_length / areas.x);
    let at_far = far_normal * (-squared * inverse_length / areas.y);
    let at_end = -(at_near * dot(near, span) + at_far * dot(far, span)) / squared;
    let at_start = -(at_near + at_far + at_end);
    let mobility = dot(weights, vec4f(dot(at_start, at_start), dot(at_end, at_end), dot(at_near, at_near), dot(at_far, at_far)));
    let scales = weights * (-error * stiffness / (1.0 + stiffness * mobility));
    return mat4x3f(at_start * scales.x, at_end * scales.y, at_near * scales.z, at_far * scales.w);
}

fn solve(edge: Edge, material: Material) {
    let slots = vec4u(edge.ends & 0xffffu, edge.ends >> 16u, edge.wings & 0xffffu, edge.wings >> 16u);
    let start = places[slots.x];
    let end = places[slots.y];
    var start_move = moves[slots.x];
    var end_move = moves[slots.y];
    if edge.bends == 1u && material.bending_stiffness > 0.0 {
        let near = places[slots.z];
        let far = places[slots.w];
        let near_move = moves[slots.z];
        let far_move = moves[slots.w];
        let changes = bend(
            (end.xyz - start.xyz) + (end_move - start_move),
            (near.xyz - start.xyz) + (near_move - start_move),
            (far.xyz - start.xyz) + (far_move - start_move),
            vec4f(start.w, end.w, near.w, far.w),
            edge.angle,
            material.bending_stiffness * edge.shape,
        );
        start_move += changes[0];
        end_move += changes[1];
        moves[slots.z] = near_move + changes[2];
        moves[slots.w] = far_move + changes[3];
    }
    let span = (end.xyz - start.xyz) + (end_move - start_move);
    let excess = span - edge.length * unit_or_zero(span);
    let scale = 1.0 / max(start.w + end.w + material.stretch_compliance * edge.shape, 1e-15);
    moves[slots.x] = start_move + excess * (scale * start.w);
    moves[slots.y] = end_move - excess * (scale * end.w);
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let header = garments[g].first_word + job.item;
    let size = words[header];
    let colours = words[header + 1u];
    let members = header + 2u;
    let starts = members + size;
    let first = garments[g].first_particle;
    let material = garments[g].material;

    var own: array<u32, PARTICLES / THREADS>;
    var links: array<u32, PARTICLES / THREADS>;
    @unroll for (var k = 0u; k < PARTICLES / THREADS; k++) {
        let i = k * THREADS + thread.local_index;
        own[k] = first + words[members + min(i, size - 1u)];
        let particle = unpack(particles[own[k]]);
        places[i] = vec4f(particle.position, particle.inverse_area);
        moves[i] = particle.displacement;
        links[k] = particle.link;
    }

    // Each colour's edge is fetched while the colour before it is solved.
    let first_edge = garments[g].first_edge;
    let last = words[starts + colours] - 1u;
    var at = words[starts] + thread.local_index;
    var edge = edges[first_edge + min(at, last)];
    for (var colour = 1u; colour <= colours; colour++) {
        let end = words[starts + colour];
        let next = edges[first_edge + min(end + thread.local_index, last)];
        workgroupBarrier();
        if at < end { solve(edge, material); }
        at = end + thread.local_index;
        edge = next;
    }
    workgroupBarrier();

    @unroll for (var k = 0u; k < PARTICLES / THREADS; k++) {
        let i = k * THREADS + thread.local_index;
        if i < size { particles[own[k]][1] = vec4u(bitcast<vec3u>(moves[i]), links[k]); }
    }
}
