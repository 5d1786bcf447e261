// Projects a splat onto the screen (Zwicker et al., "EWA Splatting", 2002), and gives its sort key.

struct Placed {
    depth: f32,
    box: u32,
}

const CULLED = Placed(0.0, 0u);
// Turns exp(-x² / 2) into exp2(-(FALLOFF * x)²).
const FALLOFF = 0.8493218;

fn is_finite(value: f32) -> bool {
    return (bitcast<u32>(value) & 0x7f800000u) != 0x7f800000u;
}

// `v`, turned by the inverse of the unit quaternion `q`.
fn unrotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) - q.w * v);
}

fn project(job: Assignment) -> Placed {
    let view = params.view;
    let splat = assigned_splat(job);
    if is_clipped(splat.center) {
        return CULLED;
    }
    let center = vec4f(splat.center, 1.0);
    let seen = vec3f(dot(view.right, center), dot(view.down, center), dot(view.forward, center));
    if !(seen.z > view.near && seen.z < view.far) {
        return CULLED;
    }
    var distance = seen.z;
    if ORTHOGRAPHIC {
        distance = 1.0;
    }
    let slope = seen.xy / distance;
    let pixel = slope * view.focal + view.principal_point;

    // The pixels that one standard deviation along each of the splat's axes moves in x and in y.
    // The projection is linearised no farther out than a little past the picture's edge.
    var held = clamp(slope, view.least_slope, view.most_slope);
    if ORTHOGRAPHIC {
        held = vec2f(0.0);
    }
    let zoom = view.focal / distance;
    let x = unrotate(splat.rotation, zoom.x * (view.right.xyz - held.x * view.forward.xyz)) * splat.scale;
    let y = unrotate(splat.rotation, zoom.y * (view.down.xyz - held.y * view.forward.xyz)) * splat.scale;
    let sharp = vec2f(dot(x, x), dot(y, y));
    let variance = sharp + view.dilation;
    // Unlike xx · yy - xy², this does not cancel for a long, thin splat.
    let area = cross(x, y);
    let sharp_determinant = dot(area, area);
    let determinant = sharp_determinant + view.dilation * (sharp.x + variance.y);

    var opacity = faded(splat.opacity);
    if view.compensate != 0u {
        opacity = quantizeToF16(opacity * sqrt(sharp_determinant / determinant));
    }
    if !(opacity > MIN_ALPHA && determinant > 0.0 && is_finite(determinant + pixel.x + pixel.y)) {
        return CULLED;
    }

    // The first and the last pixel whose middle it may reach.
    let extent = sqrt(variance * reach_squared(opacity)) * (1.0 / FALLOFF);
    let first = max(ceil(pixel - extent - 0.5), vec2f(0.0));
    let last = min(floor(pixel + extent - 0.5), view.size - 1.0);
    if any(first > last) {
        return CULLED;
    }

    let direction = select(splat.center - view.eye, view.eye, ORTHOGRAPHIC);
    let color = tinted(max(splat.color + view_color(job.splat, normalize(direction)), vec3f(0.0)));
    projected_store(job.place, Projected(
        pixel,
        FALLOFF * vec2f(sqrt(variance.y / determinant), inverseSqrt(variance.y)),
        dot(x, y) / variance.y,
        seen.z,
        pack_halves_(color.r, color.g),
        pack_halves_(color.b, opacity),
    ));
    let bins = vec4u(vec4f(first, last)) >> vec4u(view.bin_shift);
    let box = bins.x | (bins.y << 8u) | (bins.z << 16u) | (bins.w << 24u);
    return Placed(select(seen.z, length(seen), BY_DISTANCE), box);
}

fn main(thread: Thread) {
    let job = assignment(thread);
    if job.live {
        let placed = project(job);
        keys_store_depth(job.place, placed.depth);
        // A culled splat writes one too: a GPU has to read memory that it writes only in part.
        if BINNED {
            boxes[job.place] = placed.box;
        }
    }
}
