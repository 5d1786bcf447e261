// Draws each splat as the parallelogram that just holds its ellipse. An instance has
// QUADS_PER_INSTANCE quads.
//
// One vertex reads its splat's index from `order` and its record from `projected`, and places one
// corner. Quads past the count in `visible` are put outside the clip volume. One fragment evaluates
// the Gaussian, and writes a premultiplied colour. Expects `projected.wgsl`.

struct Corner {
    @builtin(position) position: vec4f,
    // The u and v of `projected.wgsl`. Clip w is 1, so the default interpolation is linear already.
    // Asking for `linear` breaks clipped quads in Mesa 26's lavapipe.
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Corner {
    let place = instance * QUADS_PER_INSTANCE + index / 4u;
    if place >= visible[0] {
        return Corner(vec4f(0.0, 0.0, 2.0, 1.0), vec2f(0.0), vec4f(0.0));
    }
    let splat = projected_load(order[place]);
    let opacity = splat_opacity(splat);
    let side = vec2f(vec2u(index, index >> 1u) & vec2u(1u)) * 2.0 - 1.0;
    let uv = side * sqrt(max(reach_squared(opacity), 0.0));
    let offset = uv / splat.falloff;
    let pixel = splat.center + vec2f(offset.x + splat.shear * offset.y, offset.y);
    let clip = (pixel / params.size * 2.0 - 1.0) * vec2f(1.0, -1.0);
    let terms = params.depth_terms;
    let depth = saturate(terms.x + select(terms.y / splat.z, terms.y * splat.z, ORTHOGRAPHIC));
    return Corner(vec4f(clip, depth, 1.0), uv, vec4f(splat_color(splat), opacity));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let alpha = min(MAX_ALPHA, corner.color.a * exp2(-dot(corner.uv, corner.uv)));
    if alpha < MIN_ALPHA {
        discard;
    }
    return vec4f(corner.color.rgb * alpha, alpha);
}
