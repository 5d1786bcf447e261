// The x, y and layer of a texel, as `layout.rs` lays them out.
fn arrays_place_(texel: u32, layer_shift: u32) -> vec3u {
    let row = texel >> ARRAYS_ROW_SHIFT_;
    let x = texel & ((1u << ARRAYS_ROW_SHIFT_) - 1u);
    return vec3u(x, row & ((1u << layer_shift) - 1u), row >> layer_shift);
}
