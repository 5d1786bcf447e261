// Untangling by intersection contour minimization (Volino and Magnenat-Thalmann 2006): each edge
// that passes through a triangle is moved in the direction that shortens the contour, until the
// contour is gone. Provides `may_be_tangled` and `append_tangles`. Expects `facet.wgsl` and
// `append.wgsl`.

// Added to the sine between two facets' normals, for their rounding.
const NORMAL_ROUNDING = 0.05;

// Appends a pair for each end of an edge of `one` that passes through `other`.
fn append_piercing_edges(one: Facet, points: mat3x3f, other: Facet, other_points: mat3x3f) {
    let normal = normal_of(other_points);
    let shares_corner = (one.corners == other.corners) | (one.corners == other.corners.yzx) | (one.corners == other.corners.zxy);
    let heights = select(normal * points - dot(normal, other_points[0]), vec3f(), shares_corner);
    @unroll for (var k = 0u; k < 3u; k++) {
        let next = (k + 1u) % 3u;
        let edge = points[next] - points[k];
        let rise = heights[next] - heights[k];
        if heights[k] * heights[next] < 0.0 && triangle_contains(other_points, normal, points[k] - edge * (heights[k] / rise)) {
            // The direction in which the contour runs from this edge into `one`.
            var inward = unit_or_zero(cross(normal_of(points), normal));
            inward *= sign(dot(inward, cross(normal_of(points), edge)));
            let gradient = inward - normal * (dot(edge, inward) / rise);
            // The gradient is unbounded for an edge that grazes the triangle, so its length is
            // mapped to below 1.
            let strength = length(gradient) / length(vec4f(gradient, 1.0));
            for (var end = 0u; end < 2u; end++) {
                let particles = vec4u(select(one.corners[k], one.corners[next], end == 1u), other.corners);
                append(Pair(TANGLE, particles, vec2u(one.garment, other.garment), unit_or_zero(gradient), strength));
            }
        }
    }
}

// Whether a `point` in the plane of a triangle is inside it.
fn triangle_contains(corners: mat3x3f, normal: vec3f, point: vec3f) -> bool {
    let from_point = mat3x3f(corners[0] - point, corners[1] - point, corners[2] - point);
    let turns = mat3x3f(cross(from_point[0], from_point[1]), cross(from_point[1], from_point[2]), cross(from_point[2], from_point[0]));
    return all(normal * turns > vec3f());
}

fn append_tangles(one: Facet, other: Facet) {
    let between_origins = garments[other.garment].origin.xyz - garments[one.garment].origin.xyz;
    let points = corner_positions(one.corners);
    let other_points = corner_positions(other.corners) + mat3x3f(between_origins, between_origins, between_origins);
    append_piercing_edges(one, points, other, other_points);
    append_piercing_edges(other, other_points, one, points);
}

// Whether two facets are close enough to each other's planes to be passing through each other.
fn may_be_tangled(one: Facet, other: Facet) -> bool {
    let offset = (one.centre - other.centre) + (garments[one.garment].origin.xyz - garments[other.garment].origin.xyz);
    let heights = abs(vec2f(dot(offset, one.normal), dot(offset, other.normal)));
    let tilt = length(cross(one.normal, other.normal)) + NORMAL_ROUNDING;
    return length(offset) < one.radius + other.radius && all(heights < tilt * vec2f(other.radius, one.radius));
}
