// Blends a tile's list from front to back, with a thread for each pixel and the one below it.
//
// The list is taken a round at a time. Each thread readies one splat and works out which of the
// tile's 16 columns and 16 rows it reaches. Those bits are transposed into a mask of splats for every
// column and every row, and a thread then visits only the splats that reach its pixels.

// u = x * shapes.x + y * shapes.y + shapes.z, and shapes.w is log2 of the opacity.
var<workgroup> shapes: array<vec4f, THREADS>;
// v = y * shades.x + shades.y, then red and green as halves, and blue.
var<workgroup> shades: array<vec4u, THREADS>;
var<workgroup> distances: array<f32, THREADS>;
var<workgroup> covers: array<u32, THREADS>;
var<workgroup> masks: array<u32, THREADS>;
// The last round that some pixel was still open for.
var<workgroup> open_round: atomic<u32>;

// Bits 0 to 15 for the columns, and 16 to 31 for the rows, that the ellipse reaches inside the tile.
// `center` is measured from the middle of the tile's first pixel.
fn cover(splat: Projected, center: vec2f, reach: f32) -> u32 {
    let spread = 1.0 / (splat.falloff * splat.falloff);
    let covariance = splat.shear * spread.y;
    let variance = vec2f(spread.x + splat.shear * covariance, spread.y);
    let inverse = 1.0 / variance;
    // Along each axis the ellipse is widest at `peak` on the other, or as near it as the tile goes.
    let peak = covariance * sqrt(reach * inverse);
    let low = clamp(-peak, -center.yx, f32(TILE - 1u) - center.yx);
    let high = clamp(peak, -center.yx, f32(TILE - 1u) - center.yx);
    let slope = covariance * inverse.yx;
    let width = spread.x * spread.y * inverse.yx;
    let first = center + slope * low - sqrt(width * max(reach - low * low * inverse.yx, vec2f(0.0)));
    let last = center + slope * high + sqrt(width * max(reach - high * high * inverse.yx, vec2f(0.0)));
    let start = vec2u(clamp(ceil(first - 0.01), vec2f(0.0), vec2f(f32(TILE))));
    let end = vec2u(clamp(floor(last + 1.01), vec2f(0.0), vec2f(f32(TILE))));
    let bits = (vec2u(0xffffu) << start) & ~(vec2u(0xffffu) << end) & vec2u(0xffffu);
    return bits.x | (bits.y << 16u);
}

fn ready(slot: u32, splat: Projected, origin: vec2f) -> u32 {
    let center = splat.center - origin;
    let blue_opacity = unpack2x16float(splat.blue_opacity);
    let u = vec2f(1.0, -splat.shear) * splat.falloff.x;
    let v = vec2f(1.0, -center.y) * splat.falloff.y;
    shapes[slot] = vec4f(u, -dot(u, center), log2(blue_opacity.y));
    shades[slot] = vec4u(bitcast<vec2u>(v), splat.red_green, bitcast<u32>(blue_opacity.x));
    if WRITES_DEPTH || OCCLUDED {
        distances[slot] = splat.z;
    }
    return cover(splat, center, max(reach_squared(blue_opacity.y), 0.0));
}

// The upper of a thread's pixels. Each run of 32 threads takes a block of 8 × 8, which few splats reach.
fn pixel_in_tile(local_index: u32) -> vec2u {
    let block = local_index / 32u;
    return vec2u(block % 2u * 8u + local_index % 8u, block / 2u * 8u + local_index / 8u % 4u * 2u);
}

// Past the end of the list, any entry will do.
fn splat_at(list: List, entry: u32) -> u32 {
    return entry_splats[min(entry, max(list.end, 1u) - 1u)];
}

fn blend(list: List, local_index: u32) -> array<Pixel, 2> {
    let within = pixel_in_tile(local_index);
    let place = vec2f(within);
    let origin = vec2f(list.tile * TILE) + 0.5;
    var pixels: array<Pixel, 2>;
    // A pixel's light while it is open, and then zero, which makes every later weight zero.
    var open: array<f32, 2>;
    var nearness: array<f32, 2>;
    @unroll for (var row = 0u; row < 2u; row++) {
        let at = list.tile * TILE + within + vec2u(0u, row);
        pixels[row].light = 1.0;
        open[row] = f32(all(at < params.size));
        nearness[row] = occluder_nearness(min(at, params.size - 1u));
    }
    if local_index == 0u {
        atomicStore(&open_round, list.start);
    }

    // The nearest splat of a word takes its highest bit, which is the cheapest to find.
    let own = local_index ^ 31u;
    // A splat is fetched a round ahead, and its index two.
    var next = projected_load(splat_at(list, list.start + own));
    var after_next = splat_at(list, list.start + own + THREADS);
    for (var first = list.start; first < list.end; first += THREADS) {
        var covered = 0u;
        if first + own < list.end {
            covered = ready(local_index, next, origin);
        }
        if first + own + THREADS < list.end {
            next = projected_load(after_next);
            after_next = splat_at(list, first + own + 2u * THREADS);
        }
        covers[local_index] = covered;
        workgroupBarrier();

        var mask = 0u;
        @unroll for (var i = 0u; i < 32u; i++) {
            mask |= ((covers[(local_index & ~31u) + i] >> (local_index & 31u)) & 1u) << i;
        }
        masks[local_index] = mask;
        workgroupBarrier();

        @unroll for (var word = 0u; word < THREADS; word += 32u) {
            let upper = select(0u, masks[word + TILE + within.y], open[0] > 0.0);
            let lower = select(0u, masks[word + TILE + within.y + 1u], open[1] > 0.0);
            var bits = masks[word + within.x] & (upper | lower);
            while bits != 0u {
                let bit = firstLeadingBit(bits);
                bits ^= 1u << bit;
                let shape = shapes[word + bit];
                let shade = shades[word + bit];
                let tint = vec3f(unpack2x16float(shade.z), bitcast<f32>(shade.w));
                var u = place.x * shape.x + (place.y * shape.y + shape.z);
                var v = place.y * bitcast<f32>(shade.x) + bitcast<f32>(shade.y);
                @unroll for (var row = 0u; row < 2u; row++) {
                    let alpha = min(MAX_ALPHA, exp2(shape.w - u * u - v * v));
                    var weight = select(0.0, alpha * open[row], alpha >= MIN_ALPHA);
                    if OCCLUDED {
                        weight = select(weight, 0.0, distances[word + bit] * nearness[row] > 1.0);
                    }
                    let goes_on = open[row] - weight > MIN_LIGHT;
                    open[row] = select(0.0, open[row] - weight, goes_on);
                    if goes_on {
                        pixels[row].light = open[row];
                        pixels[row].color += weight * tint;
                        if WRITES_DEPTH {
                            pixels[row].z_sum += weight * distances[word + bit];
                        }
                    }
                    u += shape.y;
                    v += bitcast<f32>(shade.x);
                }
            }
        }

        if open[0] + open[1] > 0.0 {
            atomicStore(&open_round, first + THREADS);
        }
        if workgroupUniformLoad(&open_round) != first + THREADS {
            break;
        }
    }
    @unroll for (var row = 0u; row < 2u; row++) {
        pixels[row].light *= select(-1.0, 1.0, open[row] > 0.0);
    }
    return pixels;
}

fn main(thread: Thread, group: Workgroup) {
    let segment = segment_length();
    let cut = cut_of(group.index);
    var list: List;
    var piece = cut;
    var whole = false;
    if cut < params.cuts {
        list = list_at_cut(group.index, segment);
        if cut * segment >= list.end || cut * segment < first_cut(list, segment) {
            return;
        }
        list.start = cut * segment;
        list.end = min(list.end, list.start + segment);
    } else {
        if group.index >= group.count {
            return;
        }
        let index = group.index - (params.cuts << (2u * params.shift));
        let columns = (params.size.x + TILE - 1u) / TILE;
        list = list_of(vec2u(index % columns, index / columns));
        let end = first_cut(list, segment);
        whole = end == list.end;
        piece = params.cuts + end / segment;
        list.end = end;
    }

    let pixels = blend(list, thread.local_index);
    @unroll for (var row = 0u; row < 2u; row++) {
        let within = pixel_in_tile(thread.local_index) + vec2u(0u, row);
        if whole {
            write_pixel(list.tile * TILE + within, pixels[row]);
        } else {
            let index = partial_index(piece, list.tile, within);
            partial_colors[index] = vec4f(pixels[row].color, pixels[row].light);
            if WRITES_DEPTH {
                partial_depths[index] = pixels[row].z_sum;
            }
        }
    }
}
