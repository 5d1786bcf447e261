// A splat's colour as the camera sees it. It needs `params.view`, `ORTHOGRAPHIC`, and `view_color`, which
// adds up the bands that the scene has.

// `index` is the splat's index in the scene.
fn color_seen(splat: Splat, index: u32) -> vec3f {
    let direction = select(splat.center - params.view.eye, params.view.eye, ORTHOGRAPHIC);
    return max(splat.color + view_color(index, normalize(direction)), vec3f(0.0));
}

// The rest are what each band of real spherical harmonics adds, along the unit vector `d`.

fn sh1_color(sh: array<vec3f, 3>, d: vec3f) -> vec3f {
    return 0.4886025119 * (d.z * sh[1] - d.y * sh[0] - d.x * sh[2]);
}

fn sh2_color(sh: array<vec3f, 5>, d: vec3f) -> vec3f {
    let s = d * d;
    return 1.0925484306 * d.x * d.y * sh[0]
        - 1.0925484306 * d.y * d.z * sh[1]
        + 0.3153915653 * (3.0 * s.z - 1.0) * sh[2]
        - 1.0925484306 * d.x * d.z * sh[3]
        + 0.5462742153 * (s.x - s.y) * sh[4];
}

fn sh3_color(sh: array<vec3f, 7>, d: vec3f) -> vec3f {
    let s = d * d;
    return -0.5900435899 * d.y * (3.0 * s.x - s.y) * sh[0]
        + 2.8906114426 * d.x * d.y * d.z * sh[1]
        - 0.4570457995 * d.y * (5.0 * s.z - 1.0) * sh[2]
        + 0.3731763326 * d.z * (5.0 * s.z - 3.0) * sh[3]
        - 0.4570457995 * d.x * (5.0 * s.z - 1.0) * sh[4]
        + 1.4453057213 * d.z * (s.x - s.y) * sh[5]
        - 0.5900435899 * d.x * (s.x - 3.0 * s.y) * sh[6];
}

fn sh4_color(sh: array<vec3f, 9>, d: vec3f) -> vec3f {
    let s = d * d;
    return 2.5033429418 * d.x * d.y * (s.x - s.y) * sh[0]
        - 1.7701307698 * d.y * d.z * (3.0 * s.x - s.y) * sh[1]
        + 0.9461746958 * d.x * d.y * (7.0 * s.z - 1.0) * sh[2]
        - 0.6690465436 * d.y * d.z * (7.0 * s.z - 3.0) * sh[3]
        + 0.1057855469 * (s.z * (35.0 * s.z - 30.0) + 3.0) * sh[4]
        - 0.6690465436 * d.x * d.z * (7.0 * s.z - 3.0) * sh[5]
        + 0.4730873479 * (s.x - s.y) * (7.0 * s.z - 1.0) * sh[6]
        - 1.7701307698 * d.x * d.z * (s.x - 3.0 * s.y) * sh[7]
        + 0.6258357354 * (s.x * (s.x - 6.0 * s.y) + s.y * s.y) * sh[8];
}
