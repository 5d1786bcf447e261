// Texels fill rows, rows fill strips, and strips fill layers, as in `layout.rs`.

// The x, y and layer of a texel.
fn arrays_place_(texel: u32, strip_shift: u32) -> vec3u {
    let row = texel >> ARRAYS_ROW_SHIFT_;
    let strip = row >> strip_shift;
    let left = arrays_low_bits_(strip, ARRAYS_LAYER_SHIFT_) << ARRAYS_ROW_SHIFT_;
    let x = left + arrays_low_bits_(texel, ARRAYS_ROW_SHIFT_);
    return vec3u(x, arrays_low_bits_(row, strip_shift), strip >> ARRAYS_LAYER_SHIFT_);
}

fn arrays_low_bits_(value: u32, bits: u32) -> u32 {
    return value & ((1u << bits) - 1u);
}
