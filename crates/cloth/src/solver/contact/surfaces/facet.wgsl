// Provides `Facet`, the culling data of one triangle that takes part in contact between surfaces,
// and the tests that the phases of a search share. A patch of PATCH_SIZE triangles is summarized by
// a `Facet` too. Expects `garments`, `particles` and `landmarks.wgsl`.

struct Facet {
    // Indices into `particles`.
    corners: vec3u,
    garment: u32,
    // Each vertex and edge is tested through just one of its triangles, its representative. Bits 0
    // to 2 mark the corners that this triangle represents, and bits 3 to 5 the sides.
    owned: u32,
    // A sphere that bounds it until the next search, if the sphere moves by `displacement` each
    // substep.
    centre: vec3f,
    radius: f32,
    rest_centre: vec3f,
    landmarks: u32,
    displacement: vec3f,
    normal: vec3f,
    // A patch's normal cone: the greatest distance from its unit normal to one of its triangles'.
    spread: f32,
}

const OWNED_BITS = 6u;
const CORNER_MASK = 7u;
const FIRST_SIDE_BIT = 3u;
// Two parts of a garment that keep this fraction of their rest distance are not folding onto each
// other.
const UNFOLDED = 0.8;
// The distance between unit normals that are 70 degrees apart.
const MAX_SMOOTH_SPREAD = 1.15;
// The two terms of `search_margin`, as fractions of the thickness and of the median edge.
const MARGIN_PER_THICKNESS = 0.15;
const MARGIN_PER_EDGE = 0.05;

fn pack_facet(facet: Facet) -> array<vec4u, 4> {
    return array(
        vec4u(facet.corners, (facet.garment << OWNED_BITS) | facet.owned),
        bitcast<vec4u>(vec4f(facet.centre, facet.radius)),
        vec4u(bitcast<vec3u>(facet.rest_centre), facet.landmarks),
        vec4u(bitcast<vec3u>(facet.displacement), pack4x8snorm(vec4f(facet.normal, facet.spread / 2.0))),
    );
}

fn unpack_facet(stored: array<vec4u, 4>) -> Facet {
    let facing = unpack4x8snorm(stored[3].w);
    return Facet(
        stored[0].xyz, stored[0].w >> OWNED_BITS, stored[0].w % (1u << OWNED_BITS),
        bitcast<vec3f>(stored[1].xyz), bitcast<f32>(stored[1].w),
        bitcast<vec3f>(stored[2].xyz), stored[2].w,
        bitcast<vec3f>(stored[3].xyz), facing.xyz, 2.0 * facing.w,
    );
}

// Self-collision culling: whether two facets or patches of one garment have similar normals, and
// stay nearly as far apart as at rest until the next search. They then cannot touch.
fn are_smooth_neighbours(one: Facet, other: Facet) -> bool {
    let by_landmarks = landmark_gap(one.garment, one.landmarks, other.landmarks) - one.radius - other.radius;
    let rest_distance = max(distance(one.rest_centre, other.rest_centre), by_landmarks);
    let offset = one.centre - other.centre;
    let later_offset = offset + f32(SEARCH_INTERVAL) * (one.displacement - other.displacement);
    return distance(one.normal, other.normal) + one.spread + other.spread < MAX_SMOOTH_SPREAD
        && min(length(offset), dot(later_offset, unit_or_zero(offset))) >= UNFOLDED * rest_distance;
}

// The positions of three particles, from their garment's origin.
fn corner_positions(corners: vec3u) -> mat3x3f {
    return mat3x3f(unpack(particles[corners.x]).position, unpack(particles[corners.y]).position, unpack(particles[corners.z]).position);
}

fn normal_of(corners: mat3x3f) -> vec3f {
    return unit_or_zero(cross(corners[1] - corners[0], corners[2] - corners[0]));
}

// The distance beyond the thickness at which pairs are still listed, to allow for accelerations
// before the next search.
fn search_margin(g: u32) -> f32 {
    return MARGIN_PER_THICKNESS * garments[g].material.thickness + MARGIN_PER_EDGE * garments[g].material.spacing;
}

// Whether garment `outer` must stay in front of `inner`, which is so of a solid body or a lower
// layer.
fn must_stay_outside(outer: u32, inner: u32) -> bool {
    if garments[inner].kind != CLOTH { return garments[inner].kind == SOLID_BODY; }
    return garments[outer].layer != NONE && garments[inner].layer < garments[outer].layer;
}
