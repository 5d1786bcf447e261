// The baseline, position-based dynamics with one dispatch for each STAGE of a substep. The top row
// is pinned, and one thread takes one particle.
//
// Stage 0 is Verlet integration with the sphere: it reads `positions` and replaces the previous
// position in `other` by the next. Stages 1 to 8 each project one colour of distance constraints in
// `positions`: two along rows, two along columns, and two along each diagonal. Stage 9 applies the
// long-range `attachments`.

const INTEGRATE = 0u;
const ATTACH = 9u;

fn position(i: u32) -> vec3f {
    return vec3f(positions[3u * i], positions[3u * i + 1u], positions[3u * i + 2u]);
}

fn set_position(i: u32, point: vec3f) {
    positions[3u * i] = point.x;
    positions[3u * i + 1u] = point.y;
    positions[3u * i + 2u] = point.z;
}

// The crate's own gusts and drag, so that both methods are strained by the same forces.
fn drag(point: vec3f, velocity: vec3f, facing: vec3f) -> vec3f {
    let from_gusts = (point - params.blown) / params.gusts.y;
    let cycles = vec2f(dot(from_gusts, vec3f(0.8, 0.15, 0.58)), dot(from_gusts, vec3f(-0.25, 0.33, 0.3)));
    let waves = sin(6.2831853 * fract(cycles));
    let flow = params.wind * (1.0 + params.gusts.x * waves.x * waves.y) - velocity;
    let normal = facing * inverseSqrt(max(dot(facing, facing), 1e-24));
    let across = dot(flow, normal) * normal;
    let rates = params.losses.x * vec2f(length(across), 0.02 * length(flow - across));
    return across * rates.x / (1.0 + rates.x) + (flow - across) * rates.y / (1.0 + rates.y);
}

// Overwrites the previous position with the next, and the two buffers then trade places.
fn integrate(i: u32, column: u32, row: u32) {
    let point = position(i);
    let velocity = point - vec3f(other[3u * i], other[3u * i + 1u], other[3u * i + 2u]);
    let across = position(i + u32(column + 1u < SIDE)) - position(i - u32(column > 0u));
    let down = position(i + SIDE * u32(row + 1u < SIDE)) - position(i - SIDE);
    var next = point + ((velocity + drag(point, velocity, cross(down, across))) * params.losses.y + params.gravity);
    let outwards = next - params.sphere.xyz;
    if length(outwards) < params.sphere.w { next = params.sphere.xyz + normalize(outwards) * params.sphere.w; }
    other[3u * i] = next.x;
    other[3u * i + 1u] = next.y;
    other[3u * i + 2u] = next.z;
}

fn project_distance(a: u32, b: u32, rest: f32) {
    if max(a, b) < SIDE { return; }
    let start = position(a);
    let end = position(b);
    let excess = (end - start) * (1.0 - rest / max(distance(start, end), 1e-12));
    let share = select(0.5, 0.0, a < SIDE);
    set_position(a, start + excess * share);
    set_position(b, end - excess * (1.0 - share));
}

fn main(thread: Thread) {
    let i = thread.index;
    if i >= thread.count { return; }
    let column = i % SIDE;
    let row = i / SIDE;
    let parity = (STAGE + 1u) % 2u;
    if STAGE == INTEGRATE {
        if row > 0u { integrate(i, column, row); }
    } else if STAGE == ATTACH {
        let pin = attachments[i];
        let away = position(i) - pin.xyz;
        if row > 0u && length(away) > pin.w { set_position(i, pin.xyz + normalize(away) * pin.w); }
    } else if STAGE <= 2u {
        if column % 2u == parity && column + 1u < SIDE { project_distance(i, i + 1u, SPACING); }
    } else if row % 2u == parity && row + 1u < SIDE {
        if STAGE <= 4u {
            project_distance(i, i + SIDE, SPACING);
        } else if STAGE <= 6u {
            if column + 1u < SIDE { project_distance(i, i + SIDE + 1u, sqrt(2.0) * SPACING); }
        } else if column > 0u {
            project_distance(i, i + SIDE - 1u, sqrt(2.0) * SPACING);
        }
    }
}
