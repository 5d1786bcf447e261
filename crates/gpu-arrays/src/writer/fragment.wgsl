// The entry points of a fragment writer. The vertex stage covers one layer, given by the instance
// index, with a single triangle, which the scissor clips to the range. One fragment writes one
// texel of every output channel, as colour attachments, and reads whatever the user's `texels`
// reads.
//
// Expects `Texels` and `range_texels_` from `outputs.rs`; the layout's `WIDTH_`, `STRIPS_` and
// `params.strip_shift_`; the elements in a texel, `PACKING_`; and `params.range_`, whose x is the
// first element to write.

struct Corner_ {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) layer: u32,
}

@vertex
fn vertex_(@builtin(vertex_index) vertex: u32, @builtin(instance_index) layer: u32) -> Corner_ {
    let corner = vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0;
    return Corner_(vec4f(corner, 0.0, 1.0), layer);
}

@fragment
fn fragment_(in: Corner_) -> Texels {
    // The inverse of `arrays_locate_texel_` in `layout.wgsl`.
    let pixel = vec2u(in.position.xy);
    let strip = in.layer * STRIPS_ + pixel.x / WIDTH_;
    let texel = ((strip << params.strip_shift_) + pixel.y) * WIDTH_ + pixel.x % WIDTH_;
    return range_texels_(texel - params.range_.x / PACKING_);
}
