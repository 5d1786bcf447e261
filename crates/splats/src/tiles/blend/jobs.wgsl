// What blending and merging share: finding a workgroup's job in `jobs`, and writing a pixel to `color`
// and `depth`.

struct Pixel {
    color: vec3f,
    // The share of light that still passes.
    transmittance: f32,
    z_sum: f32,
}

// A tile, and its bin's entries or a piece of them.
struct Job {
    index: u32,
    tile: vec2u,
    start: u32,
    end: u32,
    // For the first piece of a list that was cut, how many it has.
    pieces: u32,
}

// Each of `jobs` has a workgroup for every tile of a bin. A spare one gets no entries.
fn job_of(group: Workgroup) -> Job {
    let index = min(group.index, group.count - 1u) >> (2u * params.shift);
    let is_spare = group.index >= group.count || (index < params.pieces && index >= totals[PIECES]);
    let job = select(jobs[index], vec4u(0xffffffffu, 0u, 0u, 0u), is_spare);
    let within = (vec2u(group.index) >> vec2u(0u, params.shift)) & vec2u((1u << params.shift) - 1u);
    let tile = (vec2u(job.x & 0xffffu, job.x >> 16u) << vec2u(params.shift)) + within;
    return Job(index, tile, job.y, job.z, job.w);
}

// Where a pixel of a piece's partial picture is kept.
fn partial_index(piece: u32, tile: vec2u, within: vec2u) -> u32 {
    let in_bin = tile & vec2u((1u << params.shift) - 1u);
    let picture = (((piece << params.shift) + in_bin.y) << params.shift) + in_bin.x;
    return (picture * TILE + within.y) * TILE + within.x;
}

fn write_pixel(at: vec2u, pixel: Pixel) {
    if all(at < params.size) {
        let value = vec4f(pixel.color, 1.0 - pixel.transmittance) + pixel.transmittance * params.background;
        // NVIDIA's own conversion does not always take the nearest of the 256 values.
        textureStore(color, at, select(value, round(value * 255.0) / 255.0, EIGHT_BITS));
        write_depth(at, pixel.z_sum / max(1.0 - pixel.transmittance, 1e-6));
    }
}
