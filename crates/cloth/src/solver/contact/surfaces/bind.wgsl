// One thread moves one of the `targets` of a bound garment with the body's triangle that its entry
// in `bindings` names. In the step that binds the garment, it first searches the `tree` for the
// closest triangle and writes that entry. It reads the body's `sides` and `targets`, and adds to
// `overflows` if the search is cut short.

// A body's normal at a particle comes from at most this many of its triangles.
const MAX_TRIANGLES = 1024u;
// The weight of a particle's first triangle in its normal, so that a thin body's sides do not
// cancel.
const FIRST_TRIANGLE_WEIGHT = 1.5;
// A search radius that excludes nothing, and whose square is finite.
const ANY_DISTANCE = 1e18;

// The positions of three particles of a body at the start of this step or at its end. All of a
// body's particles are pins, so a particle's index is also that of its target.
fn posed_corners(body: u32, corners: vec3u, is_before: bool) -> mat3x3f {
    var posed: mat3x3f;
    @unroll for (var k = 0u; k < 3u; k++) {
        let goal = targets[garments[body].first_target + corners[k]];
        posed[k] = select(goal.position.xyz, goal.old_position.xyz, is_before);
    }
    return posed;
}

// The tangent frame of a body at one of its particles. Offsets are stored in these vertex frames
// and blended: face frames jump at every edge, and would pull neighbouring pins apart where the
// body bends.
fn frame_at(body: u32, particle: u32, is_before: bool) -> mat3x3f {
    let lists = garments[body].tables.corners;
    let range = list_range(body, lists, particle);
    var normal = vec3f();
    var along = vec3f();
    for (var at = range.x; at < min(range.y, range.x + MAX_TRIANGLES); at++) {
        let corners = posed_corners(body, corners_of(body, word_row(body, lists.items, at) / 3u), is_before);
        normal += select(1.0, FIRST_TRIANGLE_WEIGHT, at == range.x) * cross(corners[1] - corners[0], corners[2] - corners[0]);
        if at == range.x { along = corners[1] - corners[0]; }
    }
    normal = unit_or_zero(normal);
    let across = unit_or_zero(cross(normal, along));
    return mat3x3f(cross(across, normal), across, normal);
}

// Binds `point`, relative to the body's origin, to the body's closest triangle at the start of this
// step.
fn bind(body: u32, point: vec3f) -> Binding {
    var nearest = 0u;
    var weights = vec3f();
    var search = tree_nearest(garments[body].origin.xyz + point, ANY_DISTANCE);
    tree_only_groups(&search, body, body + 1u);
    while tree_next(&search) {
        for (var k = 0u; k < PATCH_SIZE; k++) {
            let slot = search.item * PATCH_SIZE + k - garments[body].first_facet;
            let triangle = word_at(garments[body].first_patch_word + min(slot, garments[body].triangles - 1u));
            let corners = posed_corners(body, corners_of(body, triangle), true);
            let closest = closest_on_triangle(point, corners[0], corners[1], corners[2]);
            if closest.distance < search.reach && any(normal_of(corners) != vec3f()) {
                search.reach = closest.distance;
                nearest = triangle;
                weights = closest.weights;
            }
        }
    }
    if tree_cut_short(search) { atomicAdd(&overflows[0], 1u); }
    let corners = corners_of(body, nearest);
    let offset = point - posed_corners(body, corners, true) * weights;
    var local_offsets: mat3x3f;
    @unroll for (var k = 0u; k < 3u; k++) { local_offsets[k] = offset * frame_at(body, corners[k], true); }
    return Binding(local_offsets[0], nearest, vec4f(local_offsets[1], weights.y), vec4f(local_offsets[2], weights.z));
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    let body = garments[g].bound_to;
    if body == NONE || i >= garments[g].targets { return; }
    let at = garments[g].first_target + i;
    let to_body = garments[g].origin.xyz - garments[body].origin.xyz;
    if garments[g].binds == 1u { bindings[at] = bind(body, targets[at].old_position.xyz + to_body); }

    let binding = bindings[at];
    let corners = corners_of(body, binding.triangle);
    let offsets = mat3x3f(binding.first, binding.second.xyz, binding.third.xyz);
    var goals = posed_corners(body, corners, false);
    @unroll for (var k = 0u; k < 3u; k++) { goals[k] += frame_at(body, corners[k], false) * offsets[k]; }
    let weights = vec3f(1.0 - binding.second.w - binding.third.w, binding.second.w, binding.third.w);
    targets[at].position = vec4f(goals * weights - to_body, targets[at].position.w);
}
