// Functions that turn numbers into `u32` keys of the same order. They need no slots.

// In the order of Rust's `total_cmp`. `~key_from_f32(value)` has the opposite order.
// Only a NaN gives all ones or zero.
fn key_from_f32(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    return bits ^ select(0x80000000u, 0xffffffffu, bits >= 0x80000000u);
}

// Undoes `key_from_f32` exactly.
fn key_to_f32(key: u32) -> f32 {
    return bitcast<f32>(key ^ select(0xffffffffu, 0x80000000u, key >= 0x80000000u));
}

fn key_from_i32(value: i32) -> u32 {
    return bitcast<u32>(value) ^ 0x80000000u;
}

// A key of 1 to 24 `bits`, which sorts in fewer passes: 0 at `first`, the largest at `last`, in even
// steps between them and clamped outside. `first` may be above `last`, but must differ from it.
fn key_from_range(value: f32, first: f32, last: f32, bits: u32) -> u32 {
    let steps = 1u << bits;
    return min(u32(saturate((value - first) / (last - first)) * f32(steps)), steps - 1u);
}
