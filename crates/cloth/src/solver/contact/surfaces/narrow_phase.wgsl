// The narrow phase. One workgroup takes a few of the `candidates` at a time, which are pairs of
// patches. Each thread culls one pair of their `facets`, and queues the vertex-triangle, edge-edge
// and intersection tests that it needs. The workgroup then shares the queue evenly, and appends the
// contacts that it finds to `pairs`. It also reads `particles`, `drifts` and `tables`, and adds to
// `overflows`.

// Against a one-sided surface, a contact at its vertex or edge is dropped if the contact normal has
// less than this cosine with the surface's front.
const MIN_EDGE_COSINE = -0.5;
// The tests of two facets are numbered: each vertex of the first against the second (0 to 2), the
// reverse (3 to 5), the nine pairs of edges (6 to 14), and intersection (15).
const TESTS = 16u;
const FIRST_REVERSE_TEST = 3u;
const FIRST_EDGE_TEST = 6u;
const TANGLE_TEST = 15u;
const FACET_PAIRS = PATCH_SIZE * PATCH_SIZE;
// Added to the sine between two facets' normals, to cover rounding and rotation before the next
// search.
const TILT_MARGIN = 0.1;
// The sideways offset at which parallel facets can touch, as a fraction of their contact distance.
const SIDEWAYS_REACH = 0.3;

// The queue. An entry is the queuing thread's index times TESTS, plus the test's number.
var<workgroup> tests: array<u32, BLOCK * TESTS>;
var<workgroup> test_counts: array<atomic<u32>, 2>;

// Whether two facets may touch before the next search, by their bounding spheres and their planes.
fn may_meet(one: Facet, other: Facet) -> bool {
    let owners = vec2u(one.garment, other.garment);
    let offset = (one.centre - other.centre) + (garments[owners.x].origin.xyz - garments[owners.y].origin.xyz);
    let margin = min(search_margin(owners.x), search_margin(owners.y));
    let sliding = f32(SEARCH_INTERVAL) * distance(one.displacement, other.displacement);
    var closing = sliding;
    if owners.y < params.first_body {
        let drift = drifts[owners.x].xyz;
        let fastest = max(distance(one.displacement, drift), distance(other.displacement, drift));
        closing = max(closing, f32(SEARCH_INTERVAL) * fastest);
    }
    let reach = full_thickness(owners) + margin + closing;
    let tilt = length(cross(one.normal, other.normal)) + TILT_MARGIN;
    let heights = abs(vec2f(dot(offset, one.normal), dot(offset, other.normal)));
    let radii = one.radius + other.radius;
    if length(offset) > radii + reach || any(heights > reach + tilt * vec2f(other.radius, one.radius)) { return false; }
    // Nearly parallel facets can only meet face to face, so their sideways offset is bounded more
    // tightly.
    if length(cross(offset, other.normal)) > radii + margin + sliding + reach * min(SIDEWAYS_REACH + tilt, 1.0) { return false; }
    return owners.x != owners.y || !are_smooth_neighbours(one, other);
}

// A bit for each test between the vertices and edges that two facets represent.
fn tests_between(one: Facet, other: Facet) -> u32 {
    let sides = vec2u(one.owned, other.owned) >> vec2u(FIRST_SIDE_BIT);
    // The first facet's side bits are spaced three apart, so that a product gives all nine pairs of
    // edges.
    let by_side = (sides.x & 1u) | ((sides.x & 2u) << 2u) | ((sides.x & 4u) << 4u);
    return (one.owned & CORNER_MASK) | ((other.owned & CORNER_MASK) << FIRST_REVERSE_TEST) | ((by_side * sides.y) << FIRST_EDGE_TEST);
}

fn run_test(one: Facet, other: Facet, test: u32) {
    if test == TANGLE_TEST {
        append_tangles(one, other);
        return;
    }
    // The side of `other` that `one` must be on.
    let one_sided = vec2(must_stay_outside(one.garment, other.garment), must_stay_outside(other.garment, one.garment));
    var front = f32(one_sided.x) * other.normal - f32(one_sided.y) * one.normal;
    var indices = vec4u(one.corners[test % 3u], other.corners);
    var owners = vec2u(one.garment, other.garment);
    var min_cosine = select(MIN_EDGE_COSINE, 0.0, one_sided.x);
    if test >= FIRST_EDGE_TEST {
        let side = (test - FIRST_EDGE_TEST) / 3u;
        indices = vec4u(one.corners[side], one.corners[(side + 1u) % 3u], other.corners[test % 3u], other.corners[(test + 1u) % 3u]);
        min_cosine = MIN_EDGE_COSINE;
    } else if test >= FIRST_REVERSE_TEST {
        indices = vec4u(other.corners[test % 3u], one.corners);
        owners = owners.yx;
        min_cosine = select(MIN_EDGE_COSINE, 0.0, one_sided.y);
        front = -front;
    }
    // Primitives that share a particle are adjacent, and do not collide.
    if any(indices.xxx == indices.yzw) || any(indices.yy == indices.zw) { return; }
    append_if_near(select(VERTEX_TRIANGLE, EDGE_EDGE, test >= FIRST_EDGE_TEST), indices, owners, front, min_cosine);
}

// The indices of the two facets that `thread` culls, in the round that starts at candidate `first`.
fn facets_of(first: u32, thread: u32) -> vec2u {
    let candidate = candidates[min(first + thread / FACET_PAIRS, arrayLength(&candidates) - 1u)];
    return candidate * PATCH_SIZE + vec2u(thread / PATCH_SIZE % PATCH_SIZE, thread % PATCH_SIZE);
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let local = thread.local_index;
    let last = min(candidates[0].x, arrayLength(&candidates) - 1u);
    if local < 2u { atomicStore(&test_counts[local], 0u); }
    // Rounds alternate between two counters, so that one can be cleared while the other is read.
    var counter = 0u;
    for (var first = 1u + group.index * (BLOCK / FACET_PAIRS); first <= last; first += group.count * (BLOCK / FACET_PAIRS)) {
        workgroupBarrier();
        let at = facets_of(first, local);
        if first + local / FACET_PAIRS <= last && at.x < at.y {
            let one = unpack_facet(facets[at.x]);
            let other = unpack_facet(facets[at.y]);
            var wanted = tests_between(one, other) | (u32(may_be_tangled(one, other)) << TANGLE_TEST);
            if wanted != 0u && may_meet(one, other) {
                for (var slot = atomicAdd(&test_counts[counter], countOneBits(wanted)); wanted != 0u; slot++) {
                    tests[slot] = TESTS * local + firstTrailingBit(wanted);
                    wanted &= wanted - 1u;
                }
            }
        }
        if local == 0u { atomicStore(&test_counts[1u - counter], 0u); }
        workgroupBarrier();
        let count = atomicLoad(&test_counts[counter]);
        for (var slot = local; slot < count; slot += BLOCK) {
            let at = facets_of(first, tests[slot] / TESTS);
            run_test(unpack_facet(facets[at.x]), unpack_facet(facets[at.y]), tests[slot] % TESTS);
        }
        counter = 1u - counter;
    }
}
