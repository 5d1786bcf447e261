// A key of two words, the low one first. `key_32.wgsl` declares the same names.

alias Key = vec2u;
const KEY_WORDS = 2u;

fn words_of(key: Key) -> vec2u {
    return key;
}

fn key_of(words: vec2u) -> Key {
    return words;
}

// WGSL takes shift counts modulo 32, so the high word is shifted in two steps. Bits of the result from
// past bit 63 of the key are garbage, which the caller masks off.
fn bits_from(key: Key, shift: u32) -> u32 {
    return (select(key.x, key.y, shift >= 32u) >> (shift % 32u)) | ((key.y << 1u) << (31u - shift % 32u));
}

fn is_less(a: Key, b: Key) -> bool {
    return select(a.y < b.y, a.x < b.x, a.y == b.y);
}
