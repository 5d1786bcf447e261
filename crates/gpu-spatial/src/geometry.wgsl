// Provides the exact tests that a kernel makes on the candidates of a search: point to triangle,
// segment to segment, and ray to triangle. Each gives finite results for degenerate shapes. Expects
// nothing.

struct TrianglePoint {
    position: vec3f,
    // Barycentric weights of the three corners: none is negative, and their sum is 1.
    weights: vec3f,
    distance: f32,
}

struct SegmentPoints {
    first: vec3f,
    second: vec3f,
    // How far along its segment each point is, from 0 to 1.
    along: vec2f,
    distance: f32,
}

struct RayHit {
    hit: bool,
    // The hit is at `origin + distance * direction`.
    distance: f32,
    // Barycentric weights of the three corners.
    weights: vec3f,
}

// The point of the triangle `a`, `b`, `c` that is closest to `point`.
fn closest_on_triangle(point: vec3f, a: vec3f, b: vec3f, c: vec3f) -> TrianglePoint {
    let ab = b - a;
    let ac = c - a;
    let ap = point - a;
    let normal = cross(ab, ac);
    let normal_squared = dot(normal, normal);
    let v = unit_ratio_(dot(cross(ap, ac), normal), normal_squared);
    let w = min(unit_ratio_(dot(cross(ab, ap), normal), normal_squared), 1.0 - v);
    let on_ab = closest_along_segment_(ap, ab);
    let on_ac = closest_along_segment_(ap, ac);
    let on_bc = closest_along_segment_(point - b, c - b);

    // The candidates are the projection onto the plane, clamped into the triangle, and the closest
    // point of each edge, as weights of `b` and `c`. All lie on the triangle, so one made
    // inaccurate by rounding is simply not the closest.
    let candidates = array(vec2f(v, w), vec2f(on_ab, 0.0), vec2f(0.0, on_ac), vec2f(1.0 - on_bc, on_bc));
    var best = candidates[0];
    var gap = ap - best.x * ab - best.y * ac;
    @unroll for (var i = 1u; i < 4u; i++) {
        let other = ap - candidates[i].x * ab - candidates[i].y * ac;
        if dot(other, other) < dot(gap, gap) {
            best = candidates[i];
            gap = other;
        }
    }
    let weights = vec3f(max(1.0 - best.x - best.y, 0.0), best);
    return TrianglePoint(a + best.x * ab + best.y * ac, weights, length(gap));
}

// The closest points of the segment from `a` to `b` and the segment from `c` to `d`.
fn closest_on_segments(a: vec3f, b: vec3f, c: vec3f, d: vec3f) -> SegmentPoints {
    let ab = b - a;
    let cd = d - c;
    let ac = c - a;
    // Cross products keep their precision for nearly parallel segments, where dot products cancel.
    let normal = cross(ab, cd);
    let on_line = unit_ratio_(dot(cross(ac, cd), normal), dot(normal, normal));
    let t = closest_along_segment_(on_line * ab - ac, cd);
    let s = closest_along_segment_(ac + t * cd, ab);
    return SegmentPoints(a + s * ab, c + t * cd, vec2f(s, t), length(ac + t * cd - s * ab));
}

// Where a ray meets either side of the triangle `a`, `b`, `c`. A ray through a shared edge or corner
// hits at least one of its triangles. A ray in the triangle's plane misses.
fn ray_hits_triangle(origin: vec3f, direction: vec3f, a: vec3f, b: vec3f, c: vec3f) -> RayHit {
    // After Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013): shear the corners so
    // that the ray is an axis. Triangles that share a corner then agree on where it is.
    let size = abs(direction);
    let longest = max(size.x, max(size.y, size.z));
    if longest < SMALLEST_DIVISOR_ { return RayHit(); }
    let ray = dominant_axis_to_z_(direction, size);
    let to_a = dominant_axis_to_z_(a - origin, size);
    let to_b = dominant_axis_to_z_(b - origin, size);
    let to_c = dominant_axis_to_z_(c - origin, size);
    let depths = vec3f(to_a.z, to_b.z, to_c.z);
    let x = vec3f(to_a.x, to_b.x, to_c.x) - depths * (ray.x / ray.z);
    let y = vec3f(to_a.y, to_b.y, to_c.y) - depths * (ray.y / ray.z);

    // The signed areas are the edge functions. A compiler may fuse either product into the
    // subtraction, so two triangles can round a shared edge differently. An area within the
    // rounding error of zero therefore counts as inside for both.
    let products = x.yzx * y.zxy;
    let crossed_products = y.yzx * x.zxy;
    let rounding = PRODUCT_ROUNDING_ * (abs(products) + abs(crossed_products));
    let signed_areas = products - crossed_products;
    let areas = signed_areas * sign(dot(signed_areas, vec3f(1.0)));
    let edge_on = dot(areas, vec3f(1.0)) <= max(dot(rounding, vec3f(1.0)), SMALLEST_DIVISOR_);
    if edge_on || any(areas < -rounding) { return RayHit(); }
    let inside = max(areas, vec3f());
    let weights = inside / dot(inside, vec3f(1.0));
    let along = dot(weights, depths) / ray.z;
    return RayHit(along >= 0.0, along, weights);
}

// Anything smaller is treated as zero. It is well above the subnormals, which GPUs may flush.
const SMALLEST_DIVISOR_ = 1e-36f;
// A bound on the relative rounding error of a product: twice the epsilon of `f32`.
const PRODUCT_ROUNDING_ = 2.4e-7f;

// `part / whole`, clamped to between 0 and 1. It is 0 if `whole` is 0.
fn unit_ratio_(part: f32, whole: f32) -> f32 {
    return saturate(clamp(part, 0.0, whole) / max(whole, SMALLEST_DIVISOR_));
}

// How far along `segment`, from 0 to 1, is the point closest to `offset`. Both vectors are from the
// segment's start.
fn closest_along_segment_(offset: vec3f, segment: vec3f) -> f32 {
    return unit_ratio_(dot(offset, segment), dot(segment, segment));
}

// Permutes the components of `v` cyclically, so that the axis on which `size` is greatest becomes
// z.
fn dominant_axis_to_z_(v: vec3f, size: vec3f) -> vec3f {
    return select(select(v.zxy, v.yzx, size.x >= size.y), v, size.z >= max(size.x, size.y));
}
