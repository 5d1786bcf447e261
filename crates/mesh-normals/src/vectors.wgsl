// Lengths and directions that square nothing large or small, so that they hold at any scale.

fn extent(v: vec3f) -> f32 {
    return max(max(abs(v.x), abs(v.y)), abs(v.z));
}

// `v` at unit length, or zero if it is not finite or its extent is not above `noise`.
fn unit_or_zero(v: vec3f, noise: f32) -> vec3f {
    // Compared as bits, because fast math may assume that no float is NaN or infinite.
    let bits = bitcast<vec3u>(v) & vec3u(0x7fffffffu);
    let largest = max(max(bits.x, bits.y), bits.z);
    // Division is exact enough only from 2^-126 to 2^126.
    let divisible = largest >= 0x00800000u && largest <= 0x7e800000u;
    let size = bitcast<f32>(largest);
    return select(vec3f(), normalize(v / size), divisible && size > noise);
}

// The angle between two directions that are not parallel. Unlike `acos`, it is accurate near 0 and π.
fn angle_between(a: vec3f, b: vec3f) -> f32 {
    return 2.0 * atan2(length(a - b), length(a + b));
}
