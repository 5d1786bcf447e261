// Reads keys in the order that was asked for, without rewriting them. `params.order` is the bits to
// invert and then the bits that count, as two words each.

// Among negative floats, the larger magnitude comes first. This is its own inverse.
fn flip_negative_floats(key: Key) -> Key {
    if FLOAT_KEYS {
        return key ^ Key(bitcast<u32>(bitcast<i32>(words_of(key).x) >> 31u) >> 1u);
    }
    return key;
}

// Keys are in order when these rise as unsigned numbers.
fn ordered(key: Key) -> Key {
    return (flip_negative_floats(key) ^ key_of(params.order.xy)) & key_of(params.order.zw);
}

// A key that no other sorts behind.
fn last_key() -> Key {
    return flip_negative_floats(~key_of(params.order.xy));
}

// Some bits of `ordered(key)`. `field` is their shift, their flip and their mask.
fn digit_of(key: Key, field: vec4u) -> u32 {
    return (bits_from(flip_negative_floats(key), field.x) ^ field.y) & field.z;
}
