// Provides comparison and digit extraction in the requested order, without rewriting keys. It expects
// `key_32.wgsl` or `key_64.wgsl`. `params.order.xy` is the bits to invert, and `.zw` the bits to
// compare.

// Inverts the magnitude bits of a negative float, so that larger magnitudes sort first. It is its own
// inverse.
fn flip_negative_floats(key: Key) -> Key {
    if FLOAT_KEYS {
        return key ^ Key(bitcast<u32>(bitcast<i32>(words_of(key).x) >> 31u) >> 1u);
    }
    return key;
}

// The ordered key: its order as an unsigned number is the requested order of `key`.
fn ordered(key: Key) -> Key {
    return (flip_negative_floats(key) ^ key_of(params.order.xy)) & key_of(params.order.zw);
}

// A key that sorts last, for padding.
fn last_key() -> Key {
    return flip_negative_floats(~key_of(params.order.xy));
}

// One digit of `ordered(key)`. `field` is its shift (x), the bits to invert (y) and its mask (z).
fn digit_of(key: Key, field: vec4u) -> u32 {
    return (bits_from(flip_negative_floats(key), field.x) ^ field.y) & field.z;
}
