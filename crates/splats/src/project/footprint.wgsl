// The 2D Gaussian that a splat makes on the screen (Zwicker et al., "EWA Splatting", 2002). It needs
// `params.view` and `ORTHOGRAPHIC`.

struct Footprint {
    // All in pixels, and with the dilation.
    center: vec2f,
    variance: vec2f,
    covariance: f32,
    determinant: f32,
    // Antialiased scenes scale opacity by how much the dilation has spread the splat.
    undilated_determinant: f32,
}

// `v`, turned by the inverse of the unit quaternion `q`.
fn unrotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) - q.w * v);
}

// `in_camera` is the splat's centre in the camera's axes.
fn footprint_of(splat: Splat, in_camera: vec3f) -> Footprint {
    let view = params.view;
    let distance = select(in_camera.z, 1.0, ORTHOGRAPHIC);
    let slope = in_camera.xy / distance;

    // The pixels that one standard deviation along each of the splat's axes moves in x and in y.
    let linearised_at = select(clamp(slope, view.least_slope, view.most_slope), vec2f(0.0), ORTHOGRAPHIC);
    let zoom = view.focal / distance;
    let x = unrotate(splat.rotation, zoom.x * (view.right.xyz - linearised_at.x * view.forward.xyz)) * splat.scale;
    let y = unrotate(splat.rotation, zoom.y * (view.down.xyz - linearised_at.y * view.forward.xyz)) * splat.scale;
    let undilated = vec2f(dot(x, x), dot(y, y));
    let variance = undilated + view.dilation;
    // Unlike xx · yy - xy², this does not cancel for a long, thin splat.
    let area = cross(x, y);
    let undilated_determinant = dot(area, area);
    let determinant = undilated_determinant + view.dilation * (undilated.x + variance.y);
    let center = slope * view.focal + view.principal_point;
    return Footprint(center, variance, dot(x, y), determinant, undilated_determinant);
}
