// Provides `append_if_near`, the exact test of one vertex-triangle or edge-edge pair in the narrow
// phase. Expects `drifts`, `params.first_body`, `facet.wgsl`, `pair.wgsl`, `append.wgsl` and `rest.wgsl`.

// Within a garment, a pair's thickness is at most this fraction of its rest distance, so that close
// neighbours do not repel each other.
const NEIGHBOUR_THICKNESS = 0.5;
// The fraction of the search margin that is added to a pair's allowed overhang.
const OVERHANG_MARGIN = 0.5;

// The most that two primitives can approach along `normal` in a substep, if the guard slows any of
// their particles to their garment's drift.
fn max_approach(kind: u32, proximity: Proximity, owners: vec2u, normal: vec3f) -> f32 {
    let drift = vec2f(dot(drifts[owners.x].xyz, normal), dot(drifts[owners.y].xyz, normal));
    let along = normal * proximity.displacements;
    let first = select(along, drift.xxxx, in_second(kind));
    let second = select(drift.yyyy, along, in_second(kind));
    return max(max(second.x, second.y), max(second.z, second.w)) - min(min(first.x, first.y), first.z);
}

// A lower bound on the geodesic distance between the closest points of a pair within garment `g`.
fn rest_distance(g: u32, indices: vec4u, weights: vec4f) -> f32 {
    let at = indices - garments[g].first_particle;
    let rests = array(rest_of(g, at.x), rest_of(g, at.y), rest_of(g, at.z), rest_of(g, at.w));
    let straight = length(mat4x3f(rests[0].position, rests[1].position, rests[2].position, rests[3].position) * weights);
    // The landmarks are those of the first and the last particle. This bounds how far the closest
    // points are from them.
    let edges = distance(rests[0].position, rests[1].position) * max(weights.y, 0.0)
        + max(distance(rests[1].position, rests[3].position) * f32(weights.y < 0.0), distance(rests[2].position, rests[3].position));
    return max(straight, landmark_gap(g, rests[0].landmarks, rests[3].landmarks) - edges);
}

// Appends a pair if it may touch before the next search. Its normal must have at least `min_cosine`
// with `front`, the direction in which the first primitive has to stay. `front` is zero if both
// sides are alike.
fn append_if_near(kind: u32, indices: vec4u, owners: vec2u, front: vec3f, min_cosine: f32) {
    let proximity = proximity_of(kind, indices, owners);
    let normal = unit_or_zero(proximity.offset);
    let thickness = full_thickness(owners);
    let margin = min(search_margin(owners.x), search_margin(owners.y));
    let relative = f32(SEARCH_INTERVAL) * (proximity.displacements * proximity.weights);
    let approach = max(-dot(relative, normal), 0.0);
    // Between cloths, the guard may stop either side in any substep, and the pair must be listed by
    // then. A body is never stopped.
    var closing = approach;
    if max(owners.x, owners.y) < params.first_body {
        closing = max(closing, f32(SEARCH_INTERVAL) * max_approach(kind, proximity, owners, normal));
    }
    if proximity.distance > thickness + margin + closing || dot(normal, front) < min_cosine { return; }
    let sideways_approach = max(-dot(relative, unit_or_zero(proximity.overhang)), 0.0);
    if length(proximity.overhang) > max_overhang(proximity, thickness) + OVERHANG_MARGIN * margin + sideways_approach { return; }

    var scale = 1.0;
    if owners.x == owners.y {
        let at_rest = rest_distance(owners.x, indices, proximity.weights);
        if proximity.distance - approach > UNFOLDED * at_rest { return; }
        scale = min(NEIGHBOUR_THICKNESS * at_rest / thickness, 1.0);
    }
    append(Pair(kind, indices, owners, normal, scale));
}
