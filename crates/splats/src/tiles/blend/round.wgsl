// A round of a tile's list in workgroup memory: its splats, and which threads each reaches.
//
// A tile has 8 columns and 16 rows of threads. Each splat gets a bit for every such line that it
// reaches, and those bits are transposed into a mask of splats for every line.

// The arrays have a row for each 32 splats, because wgpu clamps every index that is not a constant.
const WORDS = THREADS / 32u;

// u = x * shapes.x + y * shapes.y + shapes.z, and shapes.w is the u² + v² at which the splat ends.
var<workgroup> shapes: array<array<vec4f, 32>, WORDS>;
// v = y * shades.x + shades.y, then red and green as halves, and blue.
var<workgroup> shades: array<array<vec4u, 32>, WORDS>;
// Even unused, it would take workgroup memory that lets another tile run.
var<workgroup> distances: array<f32, select(1u, THREADS, WRITES_DEPTH || OCCLUDED)>;
var<workgroup> covers: array<array<u32, 32>, WORDS>;
var<workgroup> masks: array<array<u32, 32>, WORDS>;

// A bit for each line from the one nearest `share` of the way across the tile. Adding 2²³ leaves that
// line's number in a float's lowest bits, which are all that a shift looks at.
fn lines_from(share: vec2f) -> vec2u {
    return vec2u(0xffffffffu) << bitcast<vec2u>(saturate(share) * vec2f(8.0, 16.0) + 8388608.0);
}

// Bits 0 to 7 for the columns, and 8 to 23 for the rows, that the ellipse reaches inside the tile.
// `center` is measured from the middle of the tile's first pixel.
fn cover(splat: Projected, center: vec2f, reach: f32) -> u32 {
    let squared = splat.falloff * splat.falloff;
    let spread = 1.0 / squared;
    let covariance = splat.shear * spread.y;
    let inverse = vec2f(1.0 / (spread.x + splat.shear * covariance), squared.y);
    // Along each axis the ellipse is widest at `peak` on the other, or as near it as the tile goes.
    let peak = covariance * sqrt(reach * inverse);
    let low = clamp(-peak, -center.yx, f32(TILE - 1u) - center.yx);
    let high = clamp(peak, -center.yx, f32(TILE - 1u) - center.yx);
    let slope = covariance * inverse.yx;
    let width = spread.x * spread.y * inverse.yx;
    let first = center + slope * low - sqrt(width * max(reach - low * low * inverse.yx, vec2f(0.0)));
    let last = center + slope * high + sqrt(width * max(reach - high * high * inverse.yx, vec2f(0.0)));
    // Column n has the pixels 2n and 2n + 1, and row n the pixel n. A hundredth of a pixel allows for rounding.
    let bits = lines_from(first / f32(TILE) + vec2f(-0.01, 0.49) / f32(TILE))
        & ~lines_from(last / f32(TILE) + vec2f(1.01, 0.51) / f32(TILE));
    return bits.x | (bits.y << 8u);
}

// Stores a splat for the tile whose first pixel's middle is `origin`, and returns its lines.
fn ready(word: u32, bit: u32, splat: Projected, origin: vec2f) -> u32 {
    let center = splat.center - origin;
    let blue_opacity = unpack2x16float(splat.blue_opacity);
    let u = vec2f(1.0, -splat.shear) * splat.falloff.x;
    let v = vec2f(1.0, -center.y) * splat.falloff.y;
    let reach = reach_squared(blue_opacity.y);
    // An opacity of 1 at most can be clamped here, once, and not after the falloff at every pixel.
    let peak = select(min(reach, log2(MAX_ALPHA / MIN_ALPHA)), reach, OVER_OPAQUE);
    shapes[word][bit] = vec4f(u, -dot(u, center), peak);
    shades[word][bit] = vec4u(bitcast<vec2u>(v), splat.red_green, bitcast<u32>(blue_opacity.x));
    if WRITES_DEPTH || OCCLUDED {
        distances[32u * word + bit] = splat.z;
    }
    return cover(splat, center, max(reach, 0.0));
}

// Which of the 32 splats of a word reach a line.
fn reaching(word: u32, line: u32) -> u32 {
    var mask = 0u;
    @unroll for (var i = 0u; i < 32u; i++) {
        mask += ((covers[word][i] >> line) & 1u) << i;
    }
    return mask;
}
