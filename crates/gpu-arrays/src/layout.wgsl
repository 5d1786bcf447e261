// Provides `arrays_locate_texel_`, which finds a texel in the layout that `layout.rs` describes.
// Expects `ARRAYS_ROW_SHIFT_`, log2 of the texels in a row, and `ARRAYS_LAYER_SHIFT_`, log2 of the
// strips in a layer. The trailing underscores keep these names apart from the user's.

// The x, y and layer of a texel, in a texture whose strips are `1 << strip_shift` rows high.
fn arrays_locate_texel_(texel: u32, strip_shift: u32) -> vec3u {
    let row = texel >> ARRAYS_ROW_SHIFT_;
    let strip = row >> strip_shift;
    let left = arrays_low_bits_(strip, ARRAYS_LAYER_SHIFT_) << ARRAYS_ROW_SHIFT_;
    let x = left + arrays_low_bits_(texel, ARRAYS_ROW_SHIFT_);
    return vec3u(x, arrays_low_bits_(row, strip_shift), strip >> ARRAYS_LAYER_SHIFT_);
}

fn arrays_low_bits_(value: u32, bits: u32) -> u32 {
    return value & ((1u << bits) - 1u);
}
