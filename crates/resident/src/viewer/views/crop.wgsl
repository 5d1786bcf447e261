// Draws the edges of the box from `params.low` to `params.high`, as soft ribbons of constant width
// on screen.
//
// One instance is one of the twelve edges, and each of its four vertices places a corner. Nothing
// but `params` is read. Fragments write a colour with straight alpha.

const COLOR = vec3f(1.0, 0.78, 0.42);
// A ribbon's width, as a fraction of the picture's height.
const WIDTH = 0.004;

struct Varyings {
    @builtin(position) clip: vec4f,
    // From -1 to 1 across the ribbon.
    @location(0) side: f32,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) edge: u32) -> Varyings {
    let axis = (vec3u(0u, 1u, 2u) + edge / 4u) % 3u;
    let start = (vec3u((edge & 3u) << 1u) >> axis) & vec3u(1u);
    let end = start | vec3u(axis == vec3u(0u));
    let a = params.to_clip * vec4f(mix(params.low, params.high, vec3f(start)), 1.0);
    let b = params.to_clip * vec4f(mix(params.low, params.high, vec3f(end)), 1.0);
    // The edge's direction on screen. Without a division by w, it is right even if one end is
    // behind the eye.
    let along = (b.xy * a.w - a.xy * b.w) * vec2f(params.aspect, 1.0);
    let across = vec2f(-along.y / params.aspect, along.x) / max(length(along), 1e-30);
    let point = select(a, b, corner >= 2u);
    let side = f32(corner & 1u) * 2.0 - 1.0;
    return Varyings(point + vec4f(across * point.w * side * WIDTH, 0.0, 0.0), side);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(select(COLOR, pow(COLOR, vec3f(2.2)), LINEAR_TARGET), 1.0 - smoothstep(0.1, 1.0, abs(in.side)));
}
