// What blending and merging share: how long lists are cut up, and how a pixel is written.
//
// A list much longer than a segment is cut at the multiples of the segment length, and its pieces
// are blended side by side. Each cut belongs to one list, so its number names the partial picture
// that follows it. The first piece of a list takes the number of the first cut, plus `params.cuts`.

struct Pixel {
    color: vec3f,
    // The share of light that still passes.
    light: f32,
    z_sum: f32,
}

// A tile, and the entries of its bin.
struct List {
    tile: vec2u,
    start: u32,
    end: u32,
}

fn segment_length() -> u32 {
    return max(MIN_SEGMENT, (starts[params.bins.x * params.bins.y] / params.cuts + 256u) & ~255u);
}

fn list_of(tile: vec2u) -> List {
    let bin = tile >> vec2u(params.shift);
    let index = bin.y * params.bins.x + bin.x;
    return List(tile, starts[index], starts[index + 1u]);
}

// Where the first piece of `list` ends.
fn first_cut(list: List, segment: u32) -> u32 {
    let cut = (list.start + segment / 2u + segment - 1u) / segment * segment;
    return select(list.end, cut, list.end - list.start > segment + segment / 2u);
}

// Every cut has a workgroup for each tile of a bin.
fn cut_of(index: u32) -> u32 {
    return index >> (2u * params.shift);
}

// The list that workgroup `index` finds at its cut. It is empty past the last entry.
fn list_at_cut(index: u32, segment: u32) -> List {
    let entry = cut_of(index) * segment;
    if entry >= starts[params.bins.x * params.bins.y] {
        return List(vec2u(0u), 0u, 0u);
    }
    let bin = entry_bins[entry];
    let side = vec2u(1u << params.shift);
    return list_of(vec2u(bin % params.bins.x, bin / params.bins.x) * side + vec2u(index, index / side.x) % side);
}

fn partial_index(piece: u32, tile: vec2u, within: vec2u) -> u32 {
    let side = 1u << params.shift;
    return ((piece * side + tile.y % side) * side + tile.x % side) * TILE * TILE + within.y * TILE + within.x;
}

fn write_pixel(at: vec2u, pixel: Pixel) {
    if all(at < params.size) {
        let light = pixel.light;
        textureStore(color, at, vec4f(pixel.color, 1.0 - light) + light * params.background);
        write_depth(at, pixel.z_sum / max(1.0 - light, 1e-6));
    }
}
