// The record of a splat on screen, which both renderers draw from, and functions that read it. It needs
// `MIN_ALPHA`.
//
// At an offset d from its centre, its alpha is opacity * exp2(-u² - v²), where
//
//   u = (d.x - shear * d.y) * falloff.x    and    v = d.y * falloff.y.
//
// A sum of squares does not cancel for long, thin splats, as the usual conic does.

// Keeps some light passing, as trainers do.
const MAX_ALPHA = 0.999;

struct Projected {
    center: vec2f,
    falloff: vec2f,
    shear: f32,
    z: f32,
    red_green: u32,
    blue_opacity: u32,
}

// A record is stored as two vectors, because NVIDIA's driver moves the members of a struct one at a time.
fn pack_projected(splat: Projected) -> array<vec4u, 2> {
    let rest = vec4u(bitcast<vec2u>(vec2f(splat.shear, splat.z)), splat.red_green, splat.blue_opacity);
    return array(bitcast<vec4u>(vec4f(splat.center, splat.falloff)), rest);
}

fn unpack_projected(record: array<vec4u, 2>) -> Projected {
    let shape = bitcast<vec4f>(record[0]);
    let rest = record[1];
    return Projected(shape.xy, shape.zw, bitcast<f32>(rest.x), bitcast<f32>(rest.y), rest.z, rest.w);
}

fn splat_opacity(splat: Projected) -> f32 {
    return unpack2x16float(splat.blue_opacity).y;
}

fn splat_color(splat: Projected) -> vec3f {
    return vec3f(unpack2x16float(splat.red_green), unpack2x16float(splat.blue_opacity).x);
}

// The value of u² + v² at which a splat fades out.
fn reach_squared(opacity: f32) -> f32 {
    return log2(opacity * (1.0 / MIN_ALPHA));
}

struct Bounds {
    least: vec2f,
    most: vec2f,
}

// How far the splat reaches in x between `least.y` and `most.y`, and in y between `least.x` and
// `most.x`. All are measured from its centre.
fn ellipse_bounds(splat: Projected, least: vec2f, most: vec2f) -> Bounds {
    let reach = max(reach_squared(splat_opacity(splat)), 0.0);
    let squared = splat.falloff * splat.falloff;
    let spread = 1.0 / squared;
    let covariance = splat.shear * spread.y;
    let inverse = vec2f(1.0 / (spread.x + splat.shear * covariance), squared.y);
    // Along each axis the ellipse is widest at `peak` on the other, or as near it as the limits go.
    let peak = covariance * sqrt(reach * inverse);
    let low = clamp(-peak, least.yx, most.yx);
    let high = clamp(peak, least.yx, most.yx);
    let slope = covariance * inverse.yx;
    let width = spread.x * spread.y * inverse.yx;
    return Bounds(
        slope * low - sqrt(width * max(reach - low * low * inverse.yx, vec2f(0.0))),
        slope * high + sqrt(width * max(reach - high * high * inverse.yx, vec2f(0.0))),
    );
}
