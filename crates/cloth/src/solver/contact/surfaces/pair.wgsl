// Provides `Pair`, a contact candidate of two primitives, and `proximity_of`, which finds their
// closest points. Expects `garments`, `particles` and gpu-spatial's geometry functions.
//
// An element of the list `pairs` is two vectors. Element 0 is a header: its first word is the count
// of pairs, and its second the count of VERTEX_BEHIND pairs, which come first in the list.

// The kinds of pair. These two may touch before the next search.
const VERTEX_TRIANGLE = 0u;
const EDGE_EDGE = 1u;
// A vertex behind a one-sided triangle, which is to be pushed out in front of it.
const VERTEX_BEHIND = 2u;
// One end of an edge that intersects a triangle; see `tangles.wgsl`.
const TANGLE = 3u;
// In the list, the kind is stored above the first garment's index.
const KIND_SHIFT = 30u;

// Beside a triangle or past the end of an edge, a neighbouring primitive takes over the contact. A
// pair's contact reaches only this far out, in edge lengths (x) or thicknesses (y), whichever is
// less. Otherwise each vertex would have dozens of redundant contacts.
const OVERHANG = vec2f(0.2, 0.5);
// A pair with more overhang than this fraction of its distance has passed beside, and not through.
const MAX_CROSSING_OVERHANG = 0.1;

struct Pair {
    kind: u32,
    // The vertex or the first edge, then the triangle or the second edge; and the garment of each.
    particles: vec4u,
    garments: vec2u,
    // The contact normal when the pair was found, from the second primitive to the first.
    normal: vec3f,
    // The fraction of the thickness that is kept, which is less between parts that are close along
    // the cloth. For VERTEX_BEHIND and TANGLE, the strength of the push.
    scale: f32,
}

// Which of a pair's four particles belong to its second primitive.
fn in_second(kind: u32) -> vec4<bool> {
    return vec4(false, kind != EDGE_EDGE, true, true);
}

fn owners_of(pair: Pair) -> vec4u {
    return select(pair.garments.xxxx, pair.garments.yyyy, in_second(pair.kind));
}

// Whether both primitives touch an intersection. Contact is then off, since it would keep them
// crossed. A vertex against a solid body is exempt, as its side is known. `counts` are from
// `contact_counts`.
fn is_in_tangle(pair: Pair, counts: vec4f) -> bool {
    let second = in_second(pair.kind);
    let tangled = counts < vec4f();
    if pair.kind == VERTEX_TRIANGLE && garments[pair.garments.y].kind == SOLID_BODY { return false; }
    return any(tangled & second) && any(tangled & !second);
}

// The mean of the two `owners`' values in `each`. A body's value is left out.
fn mean_of_cloth(owners: vec2u, each: vec2f) -> f32 {
    let is_cloth = vec2f(vec2(garments[owners.x].kind == CLOTH, garments[owners.y].kind == CLOTH));
    return dot(each, is_cloth) / (is_cloth.x + is_cloth.y);
}

fn full_thickness(owners: vec2u) -> f32 {
    let each = vec2f(garments[owners.x].material.thickness, garments[owners.y].material.thickness);
    return max(mean_of_cloth(owners, each), MIN_THICKNESS);
}

// A pair's particles and closest points at the start of this substep.
struct Proximity {
    // Relative to the first particle.
    positions: mat4x3f,
    displacements: mat4x3f,
    areas: vec4f,
    // The barycentric weights of the closest points, negated for the second primitive.
    weights: vec4f,
    // From the second primitive's closest point to the first's.
    offset: vec3f,
    distance: f32,
    // The component of `offset` in the triangle's plane or along an edge. It is zero unless a
    // closest point is on its primitive's boundary.
    overhang: vec3f,
}

fn max_overhang(proximity: Proximity, thickness: f32) -> f32 {
    return min(OVERHANG.x * distance(proximity.positions[2], proximity.positions[3]), OVERHANG.y * thickness);
}

// Whether the primitives have passed through each other since the pair was found.
fn has_crossed(pair: Pair, proximity: Proximity) -> bool {
    return dot(proximity.offset, pair.normal) <= 0.0 && length(proximity.overhang) <= MAX_CROSSING_OVERHANG * proximity.distance;
}

fn proximity_of(kind: u32, indices: vec4u, owners: vec2u) -> Proximity {
    var proximity: Proximity;
    let reference = unpack(particles[indices.x]).position;
    let between_origins = garments[owners.y].origin.xyz - garments[owners.x].origin.xyz;
    @unroll for (var k = 0u; k < 4u; k++) {
        let particle = unpack(particles[indices[k]]);
        proximity.positions[k] = (particle.position - reference) + f32(in_second(kind)[k]) * between_origins;
        proximity.displacements[k] = particle.displacement;
        proximity.areas[k] = particle.area;
    }
    let points = proximity.positions;
    if kind == EDGE_EDGE {
        let along = closest_on_segments(points[0], points[1], points[2], points[3]).along;
        proximity.weights = vec4f(1.0 - along.x, along.x, along.y - 1.0, -along.y);
        proximity.offset = points * proximity.weights;
        let directions = mat2x3f(unit_or_zero(points[1]), unit_or_zero(points[3] - points[2]));
        let past = proximity.offset * directions;
        proximity.overhang = select(past.y * directions[1], past.x * directions[0], abs(past.x) > abs(past.y));
    } else {
        proximity.weights = vec4f(1.0, -closest_on_triangle(points[0], points[1], points[2], points[3]).weights);
        proximity.offset = points * proximity.weights;
        let normal = unit_or_zero(cross(points[2] - points[1], points[3] - points[1]));
        proximity.overhang = proximity.offset - dot(proximity.offset, normal) * normal;
    }
    proximity.distance = length(proximity.offset);
    return proximity;
}
