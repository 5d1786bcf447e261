// Two-sided shading in the camera's space, so that the lights follow the viewer.
//
// One vertex reads a position and a normal from the vertex buffers. One fragment lights the colour
// `params.front` or `params.back`, and writes it opaque. It uses the triangle's own plane if
// `params.facets` is set or the normal is zero.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal: vec3f) -> Varyings {
    let in_view = params.model_view * vec4f(position, 1.0);
    let turned = params.model_view * vec4f(normal, 0.0);
    // In units of the orbit's distance, so that no scene is too small or too large to square.
    return Varyings(params.projection * in_view, in_view.xyz / params.distance, turned.xyz);
}

// The directions to the key light and the fill light.
const KEY = vec3f(-0.58, 0.55, 0.6);
const FILL = vec3f(0.8, -0.1, 0.59);

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let facet = normalize(cross(normalize(dpdy(in.position)), normalize(dpdx(in.position))));
    var normal = facet;
    if params.facets == 0u && dot(in.normal, in.normal) > 0.0 {
        normal = normalize(in.normal) * select(-1.0, 1.0, front);
    }
    let to_eye = normalize(-in.position);
    let sky = 0.1 + 0.04 * normal.y;
    let diffuse = sky + 0.9 * max(dot(normal, KEY), 0.0) + 0.16 * max(dot(normal, FILL), 0.0);
    let highlight = pow(max(dot(normal, normalize(KEY + to_eye)), 1e-4), 48.0);
    let rim = pow(max(1.0 - abs(dot(normal, to_eye)), 1e-4), 3.0);

    let albedo = pow(select(params.back, params.front, front), vec3f(2.2));
    let light = albedo * (diffuse + 0.25 * rim) + params.gloss * highlight;
    return vec4f(select(pow(light, vec3f(1.0 / 2.2)), light, LINEAR_TARGET), 1.0);
}
