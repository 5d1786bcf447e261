// Holds a round of a tile's list in workgroup memory: `THREADS` splats, and which threads each reaches.
//
// A tile has 8 columns and 16 rows of threads. Each splat gets a bit for every such line that it
// reaches, and those bits are transposed into a mask of splats for every line. `masks_subgroup.wgsl` or
// `masks_portable.wgsl` does that, and provides:
//
//   fn thread_rank(thread: Thread) -> u32            the thread's number, in place of its local index
//   fn begin_masks(word: u32, bit: u32, lines: u32)  takes a splat's lines; a barrier must follow
//   fn finish_masks(word: u32, bit: u32)
//   fn mask_of(word: u32, line: u32) -> u32          which of a word's 32 splats reach a line
//
// All threads must call `begin_masks` and `finish_masks`, with their rank divided into a word and a bit.

// The arrays have a row for each 32 splats, because wgpu clamps every index that is not a constant.
const WORDS = THREADS / 32u;
// Each row ends with a splat that adds nothing.
const BLANK = 32u;

// Alphas are reckoned in this unit, which makes `MIN_ALPHA` the least normal float. GPUs flush anything
// less to zero, so a splat ends there without a test. One that did not would draw a little more of
// its fringe.
const LEAST_EXPONENT = -126.0;
const ALPHA_UNIT = MIN_ALPHA * 0x1p126f;

// u = x * shapes.x + y * shapes.y + shapes.z, and alpha = exp2(shapes.w - u² - v²).
var<workgroup> shapes: array<array<vec4f, BLANK + 1u>, WORDS>;
// v = y * shades.x + shades.y, then red and green as halves, and blue.
var<workgroup> shades: array<array<vec4u, BLANK + 1u>, WORDS>;
// Each splat's z. Where nothing reads it, it has one element, so that more tiles fit in workgroup memory.
var<workgroup> distances: array<f32, select(1u, THREADS, WRITES_DEPTH || OCCLUDED)>;

// A bit for each line from the one nearest `share` of the way across the tile. Adding 2²³ leaves that
// line's number in a float's lowest bits, which are all that a shift looks at.
fn lines_from(share: vec2f) -> vec2u {
    return vec2u(0xffffffffu) << bitcast<vec2u>(saturate(share) * vec2f(8.0, 16.0) + 8388608.0);
}

// Bits 0 to 7 for the columns, and 8 to 23 for the rows, that the ellipse reaches inside the tile.
// `center` is measured from the middle of the tile's first pixel.
fn cover(splat: Projected, center: vec2f) -> u32 {
    let reached = ellipse_bounds(splat, -center, f32(TILE - 1u) - center);
    let first = center + reached.least;
    let last = center + reached.most;
    // Column n has the pixels 2n and 2n + 1, and row n the pixel n. A hundredth of a pixel allows for rounding.
    let bits = lines_from(first / f32(TILE) + vec2f(-0.01, 0.49) / f32(TILE))
        & ~lines_from(last / f32(TILE) + vec2f(1.01, 0.51) / f32(TILE));
    return bits.x | (bits.y << 8u);
}

// Stores a splat for the tile whose first pixel's middle is `origin`, and returns its lines.
fn prepare(word: u32, bit: u32, splat: Projected, origin: vec2f) -> u32 {
    let center = splat.center - origin;
    let blue_opacity = unpack2x16float(splat.blue_opacity);
    let u = vec2f(1.0, -splat.shear) * splat.falloff.x;
    let v = vec2f(1.0, -center.y) * splat.falloff.y;
    let reach = reach_squared(blue_opacity.y);
    // An opacity of 1 at most can be clamped here, once, and not after the falloff at every pixel.
    let peak = select(min(reach, log2(MAX_ALPHA / MIN_ALPHA)), reach, OVER_OPAQUE);
    shapes[word][bit] = vec4f(u, -dot(u, center), peak + LEAST_EXPONENT);
    shades[word][bit] = vec4u(bitcast<vec2u>(v), splat.red_green, bitcast<u32>(blue_opacity.x));
    if WRITES_DEPTH || OCCLUDED {
        distances[32u * word + bit] = splat.z;
    }
    return cover(splat, center);
}

fn prepare_blank(word: u32) {
    shapes[word][BLANK] = vec4f(0.0, 0.0, 0.0, 2.0 * LEAST_EXPONENT);
    shades[word][BLANK] = vec4u();
}

// Every other bit, every other two bits, and so on.
const ALTERNATING = array(0x55555555u, 0x33333333u, 0x0f0f0f0fu, 0x00ff00ffu, 0x0000ffffu);

fn rotate_left(bits: u32, by: u32) -> u32 {
    return (bits << (by % 32u)) | (bits >> ((32u - by) % 32u));
}
