// Draws a lit, two-sided mesh.
//
// A vertex invocation reads one vertex from `positions` and `normals`, and returns its clip position
// and its normal in the lights' space. A fragment invocation lights `params.front` or `params.back`
// by that normal, and writes an opaque colour.

// Unit directions to the lights, with x to the right, y up and z towards the viewer.
const KEY_LIGHT = vec3f(-0.48, 0.6, 0.64);
const FILL_LIGHT = vec3f(0.8, 0.0, 0.6);
const KEY_STRENGTH = 0.8;
const FILL_STRENGTH = 0.15;
const AMBIENT = 0.08;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
}

// Attributes are read from storage, so that one pipeline serves every offset and stride.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let p = params.positions_layout.x + index * params.positions_layout.y;
    let n = params.normals_layout.x + index * params.normals_layout.y;
    let position = vec4f(positions[p], positions[p + 1u], positions[p + 2u], 1.0);
    let normal = vec4f(normals[n], normals[n + 1u], normals[n + 2u], 0.0);
    return Varyings(params.clip_from_mesh * position, (params.normal_matrix * normal).xyz);
}

fn encode_srgb(light: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(light, vec3f(0.0031308)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, 12.92 * light, light <= vec3f(0.0031308));
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    // Where the normal is zero, the surface is lit as if it faced the camera.
    var normal = vec3f(0.0, 0.0, 1.0);
    if dot(in.normal, in.normal) > 0.0 {
        normal = normalize(in.normal) * select(-1.0, 1.0, is_front);
    }
    let key = KEY_STRENGTH * max(dot(normal, KEY_LIGHT), 0.0);
    let fill = FILL_STRENGTH * max(dot(normal, FILL_LIGHT), 0.0);
    let light = select(params.back, params.front, is_front) * (AMBIENT + key + fill);
    return vec4f(select(encode_srgb(light), light, LINEAR_TARGET), 1.0);
}
