// One thread finds whether one of the `particles` is behind a one-sided surface: first a solid
// body, then an inner layer. It searches the `tree` for the closest of the `facets`, and if the
// particle is behind that one, appends a VERTEX_BEHIND to `pairs`. It also reads `sides`, and adds
// to `overflows`.

// The search radius, in metres. A vertex that is deeper behind a surface is not recovered.
const MAX_DEPTH = 0.03;
// Triangles within this factor of the least distance are taken to share the closest point.
const TIE_FACTOR = 1.001;
// A vertex is behind a triangle only if its offset has at least this cosine with the inward normal.
// That leaves out vertices beside an open border.
const MIN_BEHIND_COSINE = 0.6;
// Covers the error of a facet's 8-bit normal.
const NORMAL_ERROR = 0.02;

// Tests particle `i` of garment `g` against the garments or bodies in the range `groups`.
fn test_behind(g: u32, i: u32, groups: vec2u) {
    let particle = garments[g].first_particle + i;
    let vertex = unpack(particles[particle]);
    if is_pinned(vertex) { return; }

    var nearest: Facet;
    var best_distance = MAX_DEPTH;
    var offset = vec3f();
    var cosine = 0.0;
    var search = tree_nearest(garments[g].origin.xyz + vertex.position, MAX_DEPTH);
    tree_only_groups(&search, groups.x, groups.y);
    while tree_next(&search) {
        let inner = unpack_facet(facets[search.item * PATCH_SIZE]).garment;
        if !must_stay_outside(g, inner) { continue; }
        let point = vertex.position + (garments[g].origin.xyz - garments[inner].origin.xyz);
        var near_mask = 0u;
        @unroll for (var k = 0u; k < PATCH_SIZE; k++) {
            let facet = unpack_facet(facets[search.item * PATCH_SIZE + k]);
            let from_centre = point - facet.centre;
            // A lower bound on the distance, from the facet's bounding sphere and from its plane.
            let lower_bound = max(length(from_centre) - facet.radius, abs(dot(from_centre, facet.normal)) - NORMAL_ERROR * length(from_centre));
            near_mask |= u32(lower_bound < search.reach) << k;
        }
        for (; near_mask != 0u; near_mask &= near_mask - 1u) {
            let facet = unpack_facet(facets[search.item * PATCH_SIZE + firstTrailingBit(near_mask)]);
            let corners = corner_positions(facet.corners);
            let closest = closest_on_triangle(point, corners[0], corners[1], corners[2]);
            // At a shared edge or corner, the triangle that faces the vertex most directly gives
            // the sign.
            let facing = dot(unit_or_zero(point - closest.position), normal_of(corners));
            if closest.distance * TIE_FACTOR < best_distance || (closest.distance < best_distance * TIE_FACTOR && abs(facing) > abs(cosine)) {
                nearest = facet;
                best_distance = closest.distance;
                offset = point - closest.position;
                cosine = facing;
                search.reach = best_distance * TIE_FACTOR;
            }
        }
    }
    if tree_cut_short(search) { atomicAdd(&overflows[0], 1u); }
    if cosine > -MIN_BEHIND_COSINE { return; }
    // The push is scaled down as it turns into the cloth's own plane. Where a limb passes through
    // the cloth, such a push would only stretch a hole around it.
    let normal = -unit_or_zero(offset);
    let across = dot(normal, normal_of(corner_positions(garments[g].first_particle + corners_of(g, triangle_at(g, i)))));
    append(Pair(VERTEX_BEHIND, vec4u(particle, nearest.corners), vec2u(g, nearest.garment), normal, across * across));
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    if i >= garments[g].particles || garments[g].kind != CLOTH || garments[g].triangles == 0u { return; }
    let layer = garments[g].layer;
    for (var search_index = 0u; search_index <= u32(layer != NONE && layer > params.lowest_layer); search_index++) {
        test_behind(g, i, select(vec2u(params.first_body, params.parts), vec2u(0u, params.first_body), search_index == 1u));
    }
}
