// Shades both sides of a fabric or a solid, under a warm key light, a cool rim light and the sky.
//
// One vertex reads a position, a normal and a warp distance from the vertex buffers. One fragment
// reads `key_map` and `front_map` through `light.wgsl`, and writes an opaque colour.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // Metres along the warp from the hem.
    @location(2) warp: f32,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) warp: f32) -> Varyings {
    let placed = params.transform * vec4f(position, 1.0);
    let turned = params.transform * vec4f(normal, 0.0);
    return Varyings(params.to_clip * placed, placed.xyz, turned.xyz, warp);
}

const KEY_LIGHT = vec3f(1.22, 1.14, 1.02);
const RIM_LIGHT = vec3f(0.36, 0.44, 0.6);
const SKY = vec3f(0.34, 0.37, 0.44);
const GROUND = vec3f(0.14, 0.135, 0.14);

// How much of a pixel that spans `width` of the warp lies between `low` and `high`.
fn band(warp: f32, width: f32, low: f32, high: f32) -> f32 {
    return saturate((warp - low) / width + 0.5) - saturate((warp - high) / width + 0.5);
}

// A highlight that is drawn out across the threads, as on satin (Ward's model, unnormalised).
fn highlight(normal: vec3f, thread: vec3f, halfway: vec3f) -> f32 {
    let rise = max(dot(normal, halfway), 0.05);
    let along = dot(thread, halfway);
    let across = max(1.0 - rise * rise - along * along, 0.0);
    let spread = params.roughness * params.roughness;
    return exp(-(along * along / spread.x + across / spread.y) / (rise * rise));
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let right = dpdx(in.position);
    let down = dpdy(in.position);
    let warp_step = vec2f(dpdx(in.warp), dpdy(in.warp));
    var normal = normalize(cross(normalize(down), normalize(right)));
    if dot(in.normal, in.normal) > 0.0 {
        normal = normalize(in.normal) * select(-1.0, 1.0, front);
    }
    // The gradient of the warp distance within the surface is the direction of the threads.
    let uphill = warp_step.x * cross(down, normal) + warp_step.y * cross(normal, right);
    let thread = uphill / max(length(uphill), 1e-18);
    let to_eye = normalize(params.eye - in.position);

    let width = max(length(warp_step), 1e-6);
    let trim = band(in.warp, width, 0.03, 0.065) + band(in.warp, width, 0.085, 0.095);
    let dye = select(params.back, params.front, front);
    let albedo = decode(mix(dye, params.trim.rgb, trim * params.trim.a));

    let open = ambient_visibility(in.position, normal, in.clip.xy);
    let key = max(dot(normal, params.to_key), 0.0) * key_visibility(in.position, normal, in.clip.xy);
    let rim = max(dot(normal, params.to_rim), 0.0) * open;
    let ambient = mix(GROUND, SKY, 0.5 + 0.5 * normal.y) * open * (0.7 + 0.5 * abs(dot(normal, to_eye)));
    let arriving = KEY_LIGHT * key + RIM_LIGHT * rim + ambient;

    // Fibres that stand out of the weave catch the light where it turns away from the eye.
    let fuzz = params.sheen * pow(max(1.0 - abs(dot(normal, to_eye)), 1e-4), 3.0);
    let shine = KEY_LIGHT * sqrt(key) * highlight(normal, thread, normalize(params.to_key + to_eye))
        + RIM_LIGHT * rim * highlight(normal, thread, normalize(params.to_rim + to_eye));
    let tint = sqrt(albedo);
    let light = arriving * (albedo + fuzz * tint) + params.gloss * shine * tint;
    // Tone mapping: compress bright values smoothly, so that highlights do not clip.
    let toned = light / pow(1.0 + light * light * light, vec3f(1.0 / 3.0));
    return for_target(pow(toned, vec3f(1.0 / 2.2)));
}
