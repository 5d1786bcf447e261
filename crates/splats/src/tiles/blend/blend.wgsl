// A workgroup blends one of `jobs` into a tile, from front to back, with a thread for each pixel and
// the one to its right. It reads the job's `entry_splats` and their `projected` records, and writes
// the picture, or for a piece of a list a partial one.
//
// The entries are taken a round at a time. Each thread prepares one splat, and then visits only those
// that reach both its column and its row.

// Each has a value for both of the thread's pixels.
var<private> red: vec2f;
var<private> green: vec2f;
var<private> blue: vec2f;
// The share of light that still passes, times `ALPHA_UNIT`.
var<private> transmittance: vec2f;
var<private> z_sum: vec2f;
// One over the z of the occluder.
var<private> nearness: vec2f;

// A pixel is open until it is opaque. This is the first entry of the last round that had an open pixel.
var<workgroup> open_round: atomic<u32>;
// A copy of that for `workgroupUniformLoad`. Older browsers refuse a uniform load of an atomic.
var<workgroup> agreed_round: u32;

fn pixel_in_tile(rank: u32, side: u32) -> vec2u {
    return vec2u(2u * (rank % 8u) + side, rank / 8u);
}

fn is_open() -> bool {
    return max(transmittance.x, transmittance.y) > MIN_TRANSMITTANCE * ALPHA_UNIT;
}

// Blends the splat `slot` of the round into the two pixels that start at `place`.
fn blend_splat(shape: vec4f, shade: vec4u, slot: u32, place: vec2f) {
    let tint = vec3f(unpack2x16float(shade.z), bitcast<f32>(shade.w));
    let left_u = place.x * shape.x + (place.y * shape.y + shape.z);
    let u = vec2f(left_u, left_u + shape.x);
    let v = place.y * bitcast<f32>(shade.x) + bitcast<f32>(shade.y);
    var alpha = exp2((shape.w - v * v) - u * u);
    if OVER_OPAQUE {
        alpha = min(alpha, vec2f(MAX_ALPHA / ALPHA_UNIT));
    }
    if OCCLUDED {
        alpha = select(alpha, vec2f(), distances[slot] * nearness > vec2f(1.0));
    }
    let weight = alpha * transmittance;
    transmittance -= weight * ALPHA_UNIT;
    red += weight * tint.r;
    green += weight * tint.g;
    blue += weight * tint.b;
    if WRITES_DEPTH {
        z_sum += weight * distances[slot];
    }
}

fn blend_word(word: u32, rank: u32) {
    let place = vec2f(pixel_in_tile(rank, 0u));
    var bits = select(0u, mask_of(word, rank % 8u) & mask_of(word, 8u + rank / 8u % TILE), is_open());
    if bits == 0u {
        return;
    }
    // Two splats at a time hide each other's latency. If only one is left, the other is blank.
    loop {
        let near = firstLeadingBit(bits);
        let near_shape = shapes[word][near];
        let near_shade = shades[word][near];
        bits ^= 1u << near;
        let far = min(firstLeadingBit(bits), BLANK);
        let far_shape = shapes[word][far];
        let far_shade = shades[word][far];
        bits &= ~(1u << (far % 32u));
        blend_splat(near_shape, near_shade, 32u * word + near, place);
        blend_splat(far_shape, far_shade, 32u * word + far % 32u, place);
        continuing {
            break if bits == 0u;
        }
    }
}

fn blend(job: Job, rank: u32) {
    let origin = vec2f(job.tile * TILE) + 0.5;
    let slot = vec2u(rank / 32u, rank % 32u);
    // The nearest splat of a word takes its highest bit, which is the cheapest to find.
    let own = rank ^ 31u;
    if rank == 0u {
        atomicStore(&open_round, job.start);
    }
    if rank < WORDS {
        prepare_blank(rank);
    }
    // A splat's index is fetched a round ahead. Past the end of the job, any will do.
    var index = entry_splats[min(job.start + own, job.end - 1u)];
    for (var first = job.start; first < job.end; first += THREADS) {
        workgroupBarrier();
        let open = atomicLoad(&open_round);
        var lines = 0u;
        if open == first {
            let splat = projected_load(index);
            index = entry_splats[min(first + own + THREADS, job.end - 1u)];
            lines = select(0u, prepare(slot.x, slot.y, splat, origin), first + own < job.end);
        }
        begin_masks(slot.x, slot.y, lines);
        if rank == 0u {
            agreed_round = open;
        }
        if workgroupUniformLoad(&agreed_round) != first {
            break;
        }
        finish_masks(slot.x, slot.y);

        @unroll for (var word = 0u; word < WORDS; word++) {
            blend_word(word, rank);
        }
        if is_open() {
            atomicStore(&open_round, first + THREADS);
        }
    }
}

fn main(thread: Thread, group: Workgroup) {
    let job = job_of(group);
    let rank = thread_rank(thread);
    @unroll for (var side = 0u; side < 2u; side++) {
        let at = job.tile * TILE + pixel_in_tile(rank, side);
        transmittance[side] = select(0.0, ALPHA_UNIT, all(at < params.size));
        nearness[side] = occluder_nearness(min(at, params.size - 1u));
    }
    if job.start < job.end {
        blend(job, rank);
    }
    @unroll for (var side = 0u; side < 2u; side++) {
        let within = pixel_in_tile(rank, side);
        let shade = vec3f(red[side], green[side], blue[side]);
        let passing = transmittance[side] * (1.0 / ALPHA_UNIT);
        if job.index >= params.pieces {
            write_pixel(job.tile * TILE + within, Pixel(shade, passing, z_sum[side]));
        } else if job.end != 0u {
            let index = partial_index(job.index, job.tile, within);
            partial_colors[index] = vec4f(shade, passing);
            if WRITES_DEPTH {
                partial_depths[index] = z_sum[side];
            }
        }
    }
}
