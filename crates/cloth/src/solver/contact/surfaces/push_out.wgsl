// Provides `pack_push_out` and `unpack_push_out`, which keep a push in one word so that `atomicMax`
// picks the longest. The top 16 bits are those of its length as a float, rounded up. The low 15 are
// its direction, five for each axis. Expects `vectors.wgsl`.

const AXIS_SHIFTS = vec3u(0u, 5u, 10u);
const AXIS_MASK = 31u;
// A component from -1 to 1 is stored as 0 to twice this.
const AXIS_SCALE = 15.0;
const LENGTH_MASK = 0xffff0000u;

fn pack_push_out(length: f32, direction: vec3f) -> i32 {
    let axes = vec3u(round(AXIS_SCALE * direction) + AXIS_SCALE) << AXIS_SHIFTS;
    return i32(((bitcast<u32>(length) + 0xffffu) & LENGTH_MASK) | axes.x | axes.y | axes.z);
}

fn unpack_push_out(word: i32) -> vec3f {
    let axes = (vec3u(u32(word)) >> AXIS_SHIFTS) & vec3u(AXIS_MASK);
    return bitcast<f32>(u32(word) & LENGTH_MASK) * unit_or_zero(vec3f(axes) - AXIS_SCALE);
}
