// What the sort's kernels share. A workgroup has one thread for each value of a digit.

const RADIX = 256u;
const TILE = RADIX * KEYS;

// `which` is a pass's shift, flip and mask.
fn digit_of(key: u32, which: vec4u) -> u32 {
    var bits = key;
    if FLOAT_KEYS {
        // Among negative floats, the larger magnitude comes first.
        bits ^= bitcast<u32>(bitcast<i32>(key) >> 31u) >> 1u;
    }
    return ((bits >> which.x) ^ which.y) & which.z;
}
