// One thread reads one triangle's `sides` and `particles`, and writes its entry in `facets`. Then
// one thread for each patch of the workgroup merges that patch's facets into `patches`, and writes
// the patch's leaf of the tree: its swept bounds to `boxes`, and its garment to `groups`.

const HUGE = 1e30;
// The distance between opposite unit normals: a patch with this spread is never culled as smooth.
const FULL_SPREAD = 2.0;
// Covers the relative error of rounding a box to world coordinates.
const WORLD_ROUNDING = 2e-7;

var<workgroup> shared_facets: array<array<vec4u, 4>, BLOCK>;
var<workgroup> shared_boxes: array<Aabb, BLOCK>;

fn facet_of(g: u32, triangle: u32) -> Facet {
    let corners = corners_of(g, triangle);
    var facet: Facet;
    facet.corners = garments[g].first_particle + corners;
    facet.garment = g;
    facet.owned = dot(vec3u(corners_owned_by(g, triangle)), vec3u(1u, 2u, 4u)) + dot(vec3u(sides_owned_by(g, triangle)), vec3u(8u, 16u, 32u));
    let points = corner_positions(facet.corners);
    facet.centre = points * vec3f(1.0 / 3.0);
    facet.normal = normal_of(points);
    @unroll for (var k = 0u; k < 3u; k++) { facet.displacement += unpack(particles[facet.corners[k]]).displacement / 3.0; }
    @unroll for (var k = 0u; k < 3u; k++) {
        let relative_speed = distance(unpack(particles[facet.corners[k]]).displacement, facet.displacement);
        facet.radius = max(facet.radius, distance(points[k], facet.centre) + f32(SEARCH_INTERVAL) * relative_speed);
        if garments[g].first_rest != NONE {
            let rest = rest_of(g, corners[k]);
            facet.rest_centre += rest.position / 3.0;
            facet.landmarks = rest.landmarks;
        }
    }
    return facet;
}

// The box that three particles sweep until the next search, at their present velocities.
fn swept_box(corners: vec3u) -> Aabb {
    var box = Aabb(vec4f(HUGE), vec4f(-HUGE));
    @unroll for (var k = 0u; k < 3u; k++) {
        let particle = unpack(particles[corners[k]]);
        let end = particle.position + f32(SEARCH_INTERVAL) * particle.displacement;
        box = Aabb(min(box.low, min(particle.position, end).xyzz), max(box.high, max(particle.position, end).xyzz));
    }
    return box;
}

// Merges the PATCH_SIZE facets from `first` in `shared_facets`.
fn merge_patch(first: u32) -> Facet {
    var merged = unpack_facet(shared_facets[first]);
    for (var k = 1u; k < PATCH_SIZE; k++) {
        let facet = unpack_facet(shared_facets[first + k]);
        merged.centre += facet.centre;
        merged.rest_centre += facet.rest_centre;
        merged.displacement += facet.displacement;
        merged.normal += facet.normal;
    }
    merged.centre /= f32(PATCH_SIZE);
    merged.rest_centre /= f32(PATCH_SIZE);
    merged.displacement /= f32(PATCH_SIZE);
    merged.normal = unit_or_zero(merged.normal);
    var geodesic_extent = 0.0;
    for (var k = 0u; k < PATCH_SIZE; k++) {
        let facet = unpack_facet(shared_facets[first + k]);
        merged.radius = max(merged.radius, distance(facet.centre, merged.centre) + facet.radius);
        merged.spread = max(merged.spread, distance(facet.normal, merged.normal));
        geodesic_extent = max(geodesic_extent, landmark_gap(merged.garment, facet.landmarks, merged.landmarks));
    }
    // Triangles that are close in space but far along the cloth are separate layers, which may
    // collide.
    if geodesic_extent > 2.0 * merged.radius { merged.spread = FULL_SPREAD; }
    return merged;
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let slot = job.item + thread.local_index;
    let last = garments[g].triangles - 1u;
    // The last patch is padded with copies of the last triangle that represent no vertex or edge.
    var facet = facet_of(g, word_at(garments[g].first_patch_word + min(slot, last)));
    if slot > last { facet.owned = 0u; }
    let exists = slot - slot % PATCH_SIZE <= last;
    let at = garments[g].first_facet + slot;
    if exists { facets[at] = pack_facet(facet); }
    shared_facets[thread.local_index] = pack_facet(facet);
    shared_boxes[thread.local_index] = swept_box(facet.corners);
    workgroupBarrier();

    let first = thread.local_index * PATCH_SIZE;
    if first >= BLOCK || job.item + first > last { return; }
    var box = shared_boxes[first];
    for (var k = 1u; k < PATCH_SIZE; k++) {
        box = Aabb(min(box.low, shared_boxes[first + k].low), max(box.high, shared_boxes[first + k].high));
    }
    // Each of two boxes is padded by half the contact distance. A body has the thickest fabric's
    // thickness.
    let origin = garments[g].origin;
    let margin = f32(garments[g].kind == CLOTH) * search_margin(g);
    let pad = 0.5 * (garments[g].material.thickness + margin) + MIN_THICKNESS + WORLD_ROUNDING * length(origin);
    let item = (garments[g].first_facet + job.item + first) / PATCH_SIZE;
    patches[item] = pack_facet(merge_patch(first));
    boxes[item] = Aabb(origin + (box.low - pad), origin + (box.high + pad));
    groups[item] = g;
}
