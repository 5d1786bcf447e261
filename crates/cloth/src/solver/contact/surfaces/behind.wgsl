// Searches the `tree` for the nearest surface that one of the `particles` must be in front of: that of
// a solid body, then that of an inner layer. If it is behind either, it appends to `pairs` to bring it out.

// How deep a vertex is looked for, in metres.
const DEEPEST = 0.03;
// Triangles this much further than the nearest share its nearest point.
const TIE = 1.001;
// Beside an open border, a vertex is not behind the surface. This is the cosine that tells.
const SQUARELY_BEHIND = 0.6;

fn look_behind(g: u32, i: u32, groups: vec2u) {
    let particle = garments[g].first_particle + i;
    let vertex = unpack(particles[particle]);
    if is_pinned(vertex) { return; }

    var nearest: Facet;
    var least = DEEPEST;
    var offset = vec3f();
    var cosine = 0.0;
    var search = tree_nearest(garments[g].origin.xyz + vertex.position, DEEPEST);
    tree_only_groups(&search, groups.x, groups.y);
    while tree_next(&search) {
        let inner = unpack_facet(facets[search.item * PATCH_SIZE]).garment;
        if !covers(g, inner) { continue; }
        let point = vertex.position + (garments[g].origin.xyz - garments[inner].origin.xyz);
        var near = 0u;
        @unroll for (var k = 0u; k < PATCH_SIZE; k++) {
            let facet = unpack_facet(facets[search.item * PATCH_SIZE + k]);
            let way = point - facet.centre;
            // Its normal is rounded.
            let least_distance = max(length(way) - facet.radius, abs(dot(way, facet.normal)) - 0.02 * length(way));
            near |= u32(least_distance < search.reach) << k;
        }
        for (; near != 0u; near &= near - 1u) {
            let facet = unpack_facet(facets[search.item * PATCH_SIZE + firstTrailingBit(near)]);
            let corners = corner_positions(facet.corners);
            let closest = closest_on_triangle(point, corners[0], corners[1], corners[2]);
            // At an edge or a corner, the triangle that faces the vertex most squarely has the right side.
            let facing = dot(unit_or_zero(point - closest.position), normal_of(corners));
            if closest.distance * TIE < least || (closest.distance < least * TIE && abs(facing) > abs(cosine)) {
                nearest = facet;
                least = closest.distance;
                offset = point - closest.position;
                cosine = facing;
                search.reach = least * TIE;
            }
        }
    }
    if tree_cut_short(search) { atomicAdd(&overflows[0], 1u); }
    if cosine > -SQUARELY_BEHIND { return; }
    // Where a limb passes through the cloth, a push along the cloth would only tear a hole for it.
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
    for (var turn = 0u; turn <= u32(layer != NONE && layer > params.lowest_layer); turn++) {
        look_behind(g, i, select(vec2u(params.first_body, params.parts), vec2u(0u, params.first_body), turn == 1u));
    }
}
