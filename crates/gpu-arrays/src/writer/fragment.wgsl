// Covers a layer with one triangle, which the scissor trims. The instance index is the layer.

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
    let pixel = vec2u(in.position.xy);
    let strip = in.layer * STRIPS_ + pixel.x / WIDTH_;
    let texel = ((strip << params.strip_shift_) + pixel.y) * WIDTH_ + pixel.x % WIDTH_;
    return range_texels_(texel - params.range_.x / PACKING_);
}
