// A splat on screen, as both renderers draw it.
//
// At an offset d from its centre, its alpha is opacity * exp2(-u² - v²), where
//
//   u = (d.x - shear * d.y) * falloff.x    and    v = d.y * falloff.y.
//
// A sum of squares does not cancel for long, thin splats, as the usual conic does.

// Keeps some light passing, as trainers do.
const MAX_ALPHA = 0.999;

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
