// Provides `MAX_COORDINATE_`, and functions that detect NaNs and clamp coordinates. They work on
// the floats' bits, since a compiler may assume that no float is NaN or infinite. Expects nothing.

// The largest coordinate. The square of any distance between two such points is finite.
const MAX_COORDINATE_ = 1e18f;
const SIGN_BIT_ = 0x80000000u;
const INFINITY_BITS_ = 0x7f800000u;

fn has_nan_(bits: vec3u) -> bool {
    return any((bits & vec3u(~SIGN_BIT_)) > vec3u(INFINITY_BITS_));
}

// Clamps to ±MAX_COORDINATE_. A NaN is clamped too, so test `has_nan_` separately.
fn clamp_coordinates_(bits: vec3u) -> vec3f {
    var largest = MAX_COORDINATE_;
    let magnitude = min(bits & vec3u(~SIGN_BIT_), vec3u(bitcast<u32>(largest)));
    return bitcast<vec3f>(magnitude | (bits & vec3u(SIGN_BIT_)));
}
