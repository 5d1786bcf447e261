// A thread reads one splat of `scene` and, if it is visible, writes its record to `projected`. It
// always writes the splat's depth to `keys`, and for the tile renderer its box of bins to `boxes`.

struct Placement {
    depth: f32,
    box: u32,
    record: Projected,
}

// The sorter drops a depth of zero.
const CULLED = Placement();
// Turns exp(-x² / 2) into exp2(-(FALLOFF * x)²).
const FALLOFF = 0.8493218;
const EXPONENT_BITS = 0x7f800000u;

fn is_finite(value: f32) -> bool {
    return (bitcast<u32>(value) & EXPONENT_BITS) != EXPONENT_BITS;
}

fn project(job: Assignment) -> Placement {
    let view = params.view;
    let splat = assigned_splat(job);
    if is_clipped(splat.center) {
        return CULLED;
    }
    let center = vec4f(splat.center, 1.0);
    let in_camera = vec3f(dot(view.right, center), dot(view.down, center), dot(view.forward, center));
    if !(in_camera.z > view.near && in_camera.z < view.far) {
        return CULLED;
    }

    let footprint = footprint_of(splat, in_camera);
    let pixel = footprint.center;
    let variance = footprint.variance;
    let determinant = footprint.determinant;
    var opacity = faded(splat.opacity);
    if view.is_antialiased != 0u {
        opacity = quantizeToF16(opacity * sqrt(footprint.undilated_determinant / determinant));
    }
    if !(opacity > MIN_ALPHA && determinant > 0.0 && is_finite(determinant + pixel.x + pixel.y)) {
        return CULLED;
    }

    // The first and the last pixel whose middle the splat may reach.
    let extent = sqrt(variance * reach_squared(opacity)) * (1.0 / FALLOFF);
    let first = max(ceil(pixel - extent - 0.5), vec2f(0.0));
    let last = min(floor(pixel + extent - 0.5), view.size - 1.0);
    if any(first > last) {
        return CULLED;
    }

    let color = tinted(color_seen(splat, job.splat));
    let record = Projected(
        pixel,
        FALLOFF * vec2f(sqrt(variance.y / determinant), inverseSqrt(variance.y)),
        footprint.covariance / variance.y,
        in_camera.z,
        pack_halves_(color.r, color.g),
        pack_halves_(color.b, opacity),
    );
    let bins = vec4u(vec4f(first, last)) >> vec4u(view.bin_shift);
    let box = bins.x | (bins.y << 8u) | (bins.z << 16u) | (bins.w << 24u);
    return Placement(select(in_camera.z, length(in_camera), BY_DISTANCE), box, record);
}

fn main(thread: Thread) {
    let job = assignment(thread);
    if job.live {
        let placement = project(job);
        // Storing the record here, and not where it is made, makes the kernel 7% faster on an H100.
        if placement.depth != CULLED.depth {
            projected_store(job.place, placement.record);
        }
        keys_store_depth(job.place, placement.depth);
        // A culled splat writes a box too, since a GPU has to read memory that it writes only in part.
        if BINNED {
            boxes[job.place] = placement.box;
        }
    }
}
