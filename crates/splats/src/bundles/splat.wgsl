// Provides `Splat`, `pack_splat` and `unpack_splat`, and expects nothing. Names that end in an
// underscore are private. A splat takes two texels, which `pack.rs` writes from the CPU too:
//
//   a: the centre as three f32; blue and opacity as f16
//   b: red and green as f16; then six 16-bit codes, three for the scale and three for the rotation
//
// A scale is stored as its logarithm. A rotation is stored as its three smallest components, in 15
// bits each. The lowest bits of the last two codes hold the index of the omitted one.

struct Splat {
    center: vec3f,
    scale: vec3f,
    rotation: vec4f,
    color: vec3f,
    opacity: f32,
}

struct PackedSplat {
    a: vec4u,
    b: vec4u,
}

// A scale's code is (log2(scale) + bias) * steps, which covers 2^-40 to 2^24.
const SCALE_STEPS_ = 1024.0;
const SCALE_BIAS_ = 40.0;
// A component's code is value * steps + bias, which maps ±1/√2 to 15 bits.
const ROTATION_STEPS_ = 23169.0;
const ROTATION_BIAS_ = 16384.0;
const MAX_F16_ = 65504.0;

fn pack_halves_(low: f32, high: f32) -> u32 {
    return pack2x16float(clamp(vec2f(low, high), vec2f(-MAX_F16_), vec2f(MAX_F16_)));
}

fn pack_splat(splat: Splat) -> PackedSplat {
    let octaves = log2(max(abs(splat.scale), vec3f(1e-20))) + SCALE_BIAS_;
    let scale = vec3u(clamp(round(octaves * SCALE_STEPS_), vec3f(0.0), vec3f(65535.0)));

    let norm = length(splat.rotation);
    let q = select(vec4f(0.0, 0.0, 0.0, 1.0), splat.rotation / max(norm, 1e-20), norm > 1e-12);
    var largest = q.x;
    var index = 0u;
    var rest = q.yzw;
    if abs(q.y) > abs(largest) { largest = q.y; index = 1u; rest = q.xzw; }
    if abs(q.z) > abs(largest) { largest = q.z; index = 2u; rest = q.xyw; }
    if abs(q.w) > abs(largest) { largest = q.w; index = 3u; rest = q.xyz; }
    let steps = vec3u(round(rest * sign(largest) * ROTATION_STEPS_) + ROTATION_BIAS_);
    let turn = steps * 2u + vec3u(0u, index & 1u, index >> 1u);

    let codes = vec3u(scale.x, scale.z, turn.y) | (vec3u(scale.y, turn.x, turn.z) << vec3u(16u));
    return PackedSplat(
        vec4u(bitcast<vec3u>(splat.center), pack_halves_(splat.color.b, splat.opacity)),
        vec4u(pack_halves_(splat.color.r, splat.color.g), codes),
    );
}

fn unpack_splat(a: vec4u, b: vec4u) -> Splat {
    let low = b.yzw & vec3u(0xffffu);
    let high = b.yzw >> vec3u(16u);
    let scale = exp2(vec3f(vec3u(low.x, high.x, low.y)) / SCALE_STEPS_ - SCALE_BIAS_);

    let steps = vec3f(vec3u(high.y, low.z, high.z) >> vec3u(1u));
    let rest = (steps - ROTATION_BIAS_) * (1.0 / ROTATION_STEPS_);
    let q = vec4f(rest, sqrt(max(0.0, 1.0 - dot(rest, rest))));
    let odd = (low.z & 1u) != 0u;
    let rotation = select(select(q.wxyz, q.xwyz, odd), select(q.xywz, q, odd), (high.z & 1u) != 0u);

    let blue_opacity = unpack2x16float(a.w);
    let color = vec3f(unpack2x16float(b.x), blue_opacity.x);
    return Splat(bitcast<vec3f>(a.xyz), scale, rotation, color, blue_opacity.y);
}
