// The fail-safe against tunnelling, after the iterations of `solve.wgsl`. For each of its `pairs`,
// a thread puts a separating plane between the two primitives, and records in `corrections` what
// keeps each particle on its own side. `finish.wgsl` applies that. It reads `particles`, `drifts`
// and the contact counts in `forces`.
//
// Between cloth and cloth, the displacement is truncated. Word 3 of a particle's corrections takes
// the largest fraction that any of its pairs removes, which is safe for all of them. Displacements
// are measured from their garment's drift, so that cloth that moves as a whole is not slowed. A
// body cannot be stopped, so against a body the particle is pushed out instead, and word 0 takes
// the longest push.

// The fraction of its distance to the plane that a particle may cover in a substep.
const MAX_APPROACH = 0.85;
// The fraction of the thickness that always stays open, so that rounding cannot close the gap.
const MIN_GAP = 0.05;
const MIN_GAP_TO_BODY = 0.25;
// Each side counts as approaching by this fraction of the gap, so that one at rest gets some room.
const BASE_APPROACH = 0.05;

// `towards` is each particle's displacement towards the other primitive. `beyond` is how far the
// particle lies behind its own primitive's closest point, along the normal.
fn guard_cloth(pair: Pair, proximity: Proximity, normal: vec3f, towards: vec4f, beyond: vec4f) {
    let second = in_second(pair.kind);
    let drift = vec2f(dot(drifts[pair.garments.x].xyz, normal), dot(drifts[pair.garments.y].xyz, normal));
    let whole_gap = proximity.distance + min(drift.x - drift.y, 0.0);
    if whole_gap <= 0.0 { return; }
    let gap = max(whole_gap - MIN_GAP * pair.scale * full_thickness(pair.garments), 1e-12);
    let approaches = max(towards + select(drift.xxxx, -drift.yyyy, second), vec4f());

    // The plane divides the gap in proportion to how fast each primitive approaches.
    let speeds = at_closest_points(proximity, approaches) + BASE_APPROACH * gap;
    let shares = gap * speeds / (speeds.x + speeds.y);
    let room = MAX_APPROACH * (select(shares.xxxx, shares.yyyy, second) + beyond);
    if all(approaches <= room) || is_in_tangle(pair, contact_counts(owners_of(pair), pair.particles)) { return; }
    @unroll for (var k = 0u; k < 4u; k++) {
        if approaches[k] > room[k] && proximity.areas[k] > 0.0 {
            // Positive floats have the same order as their bits.
            atomicMax(&corrections[4u * pair.particles[k] + 3u], bitcast<i32>(1.0 - room[k] / approaches[k]));
        }
    }
}

// As `guard_cloth`, but the plane moves with the body. Bodies are numbered after all the garments.
fn guard_against_body(pair: Pair, proximity: Proximity, normal: vec3f, towards: vec4f, beyond: vec4f) {
    let body_is_first = pair.garments.x > pair.garments.y;
    let advances = at_closest_points(proximity, towards);
    let gap = max(proximity.distance - MIN_GAP_TO_BODY * full_thickness(pair.garments), 0.0);
    let pushes = towards + select(advances.y, advances.x, body_is_first) - MAX_APPROACH * (gap + beyond);
    if all(pushes <= vec4f()) || is_in_tangle(pair, contact_counts(owners_of(pair), pair.particles)) { return; }
    @unroll for (var k = 0u; k < 4u; k++) {
        if pushes[k] > 0.0 && proximity.areas[k] > 0.0 {
            atomicMax(&corrections[4u * pair.particles[k]], pack_push_out(pushes[k], select(normal, -normal, body_is_first)));
        }
    }
}

// The four particles' `values`, interpolated at the closest points of the first and second
// primitive.
fn at_closest_points(proximity: Proximity, values: vec4f) -> vec2f {
    return vec2f(dot(values, max(proximity.weights, vec4f())), dot(values, max(-proximity.weights, vec4f())));
}

// Only vertex-triangle and edge-edge pairs that have not yet crossed are guarded.
fn visit(pair: Pair) {
    if pair.kind > EDGE_EDGE { return; }
    let proximity = proximity_of(pair.kind, pair.particles, pair.garments);
    if has_crossed(pair, proximity) { return; }

    let normal = unit_or_zero(proximity.offset);
    let second = in_second(pair.kind);
    let sides = select(vec4f(1.0), vec4f(-1.0), second);
    let towards = -sides * (normal * proximity.displacements);
    let heights = normal * proximity.positions;
    let closest = at_closest_points(proximity, heights);
    let beyond = max(sides * (heights - select(closest.xxxx, closest.yyyy, second)), vec4f());
    let last = max(pair.garments.x, pair.garments.y);
    if garments[last].kind == CLOTH {
        guard_cloth(pair, proximity, normal, towards, beyond);
    } else if garments[last].pose_buffer == NONE {
        // Only a rigid body is guarded. One that deforms can pinch cloth, which must then give way.
        guard_against_body(pair, proximity, normal, towards, beyond);
    }
}
