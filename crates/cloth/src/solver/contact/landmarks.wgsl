// Provides `landmark_gap`, a lower bound on the geodesic distance between two particles of a
// garment. Expects `garments`. `pattern/rest.rs` describes the landmarks.

// Landmark distances are shortest paths in a graph, which overestimate geodesics. This offsets
// that.
const GEODESIC_PER_PATH = 0.85;

// `one` and `other` are packed landmark distances. Those wrap round, so each difference is
// sign-extended from LANDMARK_BITS. One step is subtracted for rounding.
fn landmark_gap(g: u32, one: u32, other: u32) -> f32 {
    let shifts = vec3u(0u, 1u, 2u) * LANDMARK_BITS;
    let unused_bits = vec3u(32u - LANDMARK_BITS);
    let steps = abs(bitcast<vec3i>(((vec3u(one) >> shifts) - (vec3u(other) >> shifts)) << unused_bits) >> unused_bits);
    return f32(max(steps.x, max(steps.y, steps.z)) - 1) * (GEODESIC_PER_PATH * LANDMARK_STEP) * garments[g].material.spacing;
}
