// Provides `key_visibility` for soft shadows, `ambient_visibility` for ambient occlusion, and the
// colour conversions `decode` and `for_target`.
//
// Expects two orthographic depth maps of the stage, `key_map` from the key light and `front_map`
// from the camera's side, and the comparison sampler `shadow_sampler`. Also expects
// `params.to_key_map`, `params.to_front_map` and `params.taps`, and the constants DEPTH_RANGE and
// LINEAR_TARGET.
//
// A map's space runs from -1 to 1 across the stage, and its z grows away from the viewer.

const GOLDEN_ANGLE = 2.39996;
// A penumbra's radius for each unit of distance behind what casts it.
const SOFTNESS = 0.075;
const WIDEST_PENUMBRA = 0.06;
const OCCLUSION_REACH = 0.085;

// Sample `index` of a spiral that covers the unit disc evenly. Interleaved gradient noise rotates
// the spiral for each pixel, which turns banding into grain.
fn tap(index: u32, pixel: vec2f) -> vec2f {
    let turn = fract(52.98292 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
    let angle = f32(index) * GOLDEN_ANGLE + 6.283185 * turn;
    return sqrt((f32(index) + 0.5) / f32(params.taps)) * vec2f(cos(angle), sin(angle));
}

// The nearest surface that `map` holds at `place`, as a point in the map's space.
fn surface(map: texture_depth_2d, place: vec2f) -> vec3f {
    let size = vec2f(textureDimensions(map));
    let texel = clamp(floor((place * vec2f(0.5, -0.5) + 0.5) * size), vec2f(0.0), size - 1.0);
    let depth = textureLoad(map, vec2u(texel), 0);
    return vec3f(((texel + 0.5) / size - 0.5) * vec2f(2.0, -2.0), (depth - 0.5) * DEPTH_RANGE);
}

// The share of the key light that is not blocked, by percentage-closer soft shadows.
fn key_visibility(position: vec3f, normal: vec3f, pixel: vec2f) -> f32 {
    let facing = normalize((params.to_key_map * vec4f(normal, 0.0)).xyz);
    let point = (params.to_key_map * vec4f(position, 1.0)).xyz + 0.006 * facing;
    if facing.z >= 0.0 { return 0.0; }
    // Taps lie in the surface's own plane, or it would shadow itself.
    let slope = facing.xy / max(-facing.z, 0.2);

    // The blocker search: the weighted sum of the distances to blockers, and the sum of the
    // weights.
    var gaps = vec2f(0.0);
    for (var index = 0u; index < params.taps; index++) {
        let offset = select(tap(index, pixel) * WIDEST_PENUMBRA, vec2f(0.0), index == 0u);
        let gap = point.z + dot(slope, offset) - surface(key_map, point.xy + offset).z;
        gaps += vec2f(gap, 1.0) * smoothstep(0.0, 0.01, gap);
    }
    if gaps.y == 0.0 { return 1.0; }

    let radius = clamp(SOFTNESS * gaps.x / gaps.y, 0.005, WIDEST_PENUMBRA);
    var lit = 0.0;
    for (var index = 0u; index < params.taps; index++) {
        let offset = tap(index, pixel) * radius;
        let place = (point.xy + offset) * vec2f(0.5, -0.5) + 0.5;
        let depth = (point.z + dot(slope, offset) - 0.5 * radius) / DEPTH_RANGE + 0.5;
        lit += textureSampleCompareLevel(key_map, shadow_sampler, place, min(depth, 1.0));
    }
    return lit / f32(params.taps);
}

// The fraction of ambient light that nearby surfaces do not block.
fn ambient_visibility(position: vec3f, normal: vec3f, pixel: vec2f) -> f32 {
    let facing = normalize((params.to_front_map * vec4f(normal, 0.0)).xyz);
    let point = (params.to_front_map * vec4f(position, 1.0)).xyz + 0.004 * facing;
    var hidden = 0.0;
    for (var index = 0u; index < params.taps; index++) {
        let to = surface(front_map, point.xy + tap(index, pixel) * OCCLUSION_REACH) - point;
        let distance = max(length(to), 1e-4);
        let nearness = 1.0 - smoothstep(OCCLUSION_REACH, 2.5 * OCCLUSION_REACH, distance);
        hidden += max(dot(to, facing) / distance - 0.1, 0.0) * nearness;
    }
    return exp(-3.0 * hidden / f32(params.taps));
}

fn decode(color: vec3f) -> vec3f {
    return pow(color, vec3f(2.2));
}

fn for_target(encoded: vec3f) -> vec4f {
    return vec4f(select(encoded, decode(encoded), LINEAR_TARGET), 1.0);
}
