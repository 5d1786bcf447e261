// Provides sizes, directions and angles of vectors. Nothing is squared before it is scaled to about 1,
// so they neither overflow nor underflow on a huge or tiny mesh. It expects nothing to be declared.

// The bits of an `f32` but its sign, and those of 2^-126 and 2^126. WGSL's division is accurate
// only for a divisor between those two.
const MAGNITUDE_BITS = 0x7fffffffu;
const MIN_DIVISOR_BITS = 0x00800000u;
const MAX_DIVISOR_BITS = 0x7e800000u;

fn max_abs(v: vec3f) -> f32 {
    return max(max(abs(v.x), abs(v.y)), abs(v.z));
}

// `v` at unit length, or zero if it is not finite or no component is above `noise`.
fn unit_or_zero(v: vec3f, noise: f32) -> vec3f {
    // Compared as bits, because fast math may assume that no float is NaN or infinite.
    let bits = bitcast<vec3u>(v) & vec3u(MAGNITUDE_BITS);
    let largest = max(max(bits.x, bits.y), bits.z);
    let divisible = largest >= MIN_DIVISOR_BITS && largest <= MAX_DIVISOR_BITS;
    let size = bitcast<f32>(largest);
    return select(vec3f(), normalize(v / size), divisible && size > noise);
}

// The angle between two directions that are not parallel. Unlike `acos`, it is accurate near 0 and π.
fn angle_between(a: vec3f, b: vec3f) -> f32 {
    return 2.0 * atan2(length(a - b), length(a + b));
}
