// One thread keeps one triangle's edges and face out of its garment's capsules and boxes, which
// could otherwise pass between the particles. It reads `particles`, `sides`, `colliders` and the
// contact counts in `forces`, and adds to `corrections` and `loads`.

// The steps of the search for an edge's closest point to a shape.
const BISECTIONS = 12u;
// A slope of the distance along an edge that is below this is rounding, as beside a flat face.
const MIN_SLOPE = 1e-3;
// A point with a smaller barycentric weight is on an edge, and is left to the edge's test.
const MIN_FACE_WEIGHT = 1e-4;

struct Triangle {
    garment: u32,
    indices: vec3u,
    areas: vec3f,
    // The corners' predicted positions, relative to the collider's centre, and their displacements.
    predicted: mat3x3f,
    displacements: mat3x3f,
}

// Solves the contact at the point with barycentric `weights`. The projection `across` removes the
// part of the shape's normal that runs along the face or the edge.
fn collide_point(triangle: Triangle, shape: Shape, slot: u32, weights: vec3f, across: mat3x3f) {
    let g = triangle.garment;
    let offset = triangle.predicted * weights;
    let surface = surface_of(shape, offset);
    let thickness = max(garments[g].material.thickness, MIN_THICKNESS);
    let end_gap = surface.distance - shape.radius;
    if end_gap >= thickness { return; }

    let normal = unit_or_zero(across * surface.normal);
    let relative = triangle.displacements * weights - (shape.translation + surface.spin_displacement);
    let normal_speed = dot(relative, normal);
    let push = min_separation(end_gap - normal_speed, thickness) - normal_speed;
    if push <= 0.0 { return; }
    let change = with_friction(relative, normal, push, garments[g].material.friction);
    let counts = contact_counts(vec4u(g), triangle.indices.xyzz);
    add_load(slot, offset, push_particles(vec4u(g), triangle.indices.xyzz, triangle.areas.xyzz, vec4f(weights, 0.0), change, counts, 1.0));
}

fn projection_on(unit: vec3f) -> mat3x3f {
    return mat3x3f(unit * unit.x, unit * unit.y, unit * unit.z);
}

// The distance to a convex shape has one minimum along an edge, which bisection on its slope finds.
// A minimum at an end is left to `colliders.wgsl`.
fn collide_edge(triangle: Triangle, shape: Shape, slot: u32, side: u32) {
    let identity = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    let start = triangle.predicted * identity[side];
    let span = triangle.predicted * identity[(side + 1u) % 3u] - start;
    let tolerance = MIN_SLOPE * length(span);
    if dot(surface_of(shape, start).normal, span) > -tolerance || dot(surface_of(shape, start + span).normal, span) < tolerance { return; }
    var along = 0.5;
    for (var step = 0u; step < BISECTIONS; step++) {
        along -= sign(dot(surface_of(shape, start + along * span).normal, span)) / f32(4u << step);
    }
    collide_point(triangle, shape, slot, mix(identity[side], identity[(side + 1u) % 3u], along), identity - projection_on(unit_or_zero(span)));
}

// Only the corners of a box and the ends of a capsule can touch the inside of a face first.
fn collide_face(triangle: Triangle, shape: Shape, slot: u32) {
    let normal = unit_or_zero(cross(triangle.predicted[1] - triangle.predicted[0], triangle.predicted[2] - triangle.predicted[0]));
    let is_sphere = all(shape.orientation == vec4f());
    for (var tip = 0u; tip < select(8u, 2u - u32(is_sphere), shape.kind == CAPSULE); tip++) {
        let signs = vec3f((vec3u(tip) >> vec3u(0u, 1u, 2u)) & vec3u(1u)) * 2.0 - 1.0;
        var point = shape.orientation.xyz * signs.x;
        if shape.kind != CAPSULE { point = rotate(normalize(shape.orientation), shape.half_size * signs); }
        let nearest = closest_on_triangle(point, triangle.predicted[0], triangle.predicted[1], triangle.predicted[2]);
        if all(nearest.weights > vec3f(MIN_FACE_WEIGHT)) { collide_point(triangle, shape, slot, nearest.weights, projection_on(normal)); }
    }
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let index = job.item + thread.local_index;
    if index >= garments[g].triangles { return; }

    var triangle = Triangle(g, garments[g].first_particle + corners_of(g, index), vec3f(), mat3x3f(), mat3x3f());
    var predicted: mat3x3f;
    @unroll for (var k = 0u; k < 3u; k++) {
        let particle = unpack(particles[triangle.indices[k]]);
        triangle.areas[k] = particle.area;
        triangle.displacements[k] = particle.displacement;
        predicted[k] = particle.position + particle.displacement;
    }
    let reach = max(distance(predicted[0], predicted[1]), distance(predicted[0], predicted[2]));
    let own_sides = sides_owned_by(g, index);
    for (var collider = 0u; collider < garments[g].colliders; collider++) {
        let at = garments[g].first_collider + collider;
        if colliders[at].kind == PLANE || !may_touch(g, predicted[0], reach, colliders[at].bounds) { continue; }
        let shape = shape_now(g, at);
        triangle.predicted = predicted - mat3x3f(shape.center, shape.center, shape.center);
        if surface_of(shape, triangle.predicted[0]).distance > shape.radius + garments[g].material.thickness + reach { continue; }
        for (var side = 0u; side < 3u; side++) {
            if own_sides[side] { collide_edge(triangle, shape, at, side); }
        }
        collide_face(triangle, shape, at);
    }
}
