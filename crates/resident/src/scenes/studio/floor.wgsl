// Draws a tiled floor that receives shadows, in a disc of light that fades into the background.
//
// Four vertices make a square from `params`, with no vertex buffer. One fragment reads `key_map`
// and `front_map` through `light.wgsl`, and writes an opaque colour.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // From -1 to 1 across the disc of light.
    @location(1) across: vec2f,
}

const LIT = vec3f(0.27, 0.295, 0.36);
const UP = vec3f(0.0, 1.0, 0.0);
// The side of a tile, in metres. The character's stride covers four, so the floor loops with it.
const TILE = 0.33;

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Varyings {
    let across = vec2f(vec2u(corner >> 1u, corner & 1u)) * 2.0 - 1.0;
    let position = params.centre + params.radius * vec3f(across.x, 0.0, across.y);
    return Varyings(params.to_clip * vec4f(position, 1.0), position, across);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let tiles = (in.position.xz + vec2f(0.0, params.travel)) / TILE;
    let footprint = max(fwidth(tiles), vec2f(1e-6));
    let joints = saturate(1.2 - abs(fract(tiles) - 0.5) / footprint) * saturate(0.02 / footprint);
    let edge = 1.0 - smoothstep(0.0, 1.0, length(in.across));
    let pool = edge * edge;
    if pool < 0.003 { discard; }

    var light = 0.42 * ambient_visibility(in.position, UP, in.clip.xy);
    light += 0.58 * key_visibility(in.position, UP, in.clip.xy);
    let color = LIT * (1.0 + 0.16 * max(joints.x, joints.y)) * pow(light, 0.62);
    return for_target(mix(params.background, color, pool));
}
