// A whole substep of a sheet in one dispatch. A workgroup takes a tile of 32 by 24 particles
// through all eight colours in workgroup memory.
//
// Each thread solves one cell, two particles a side, in each of four rounds. The cells of a round
// share no particle, and between rounds they shift diagonally, up, and diagonally again. Every
// shift passes tension on by a particle, which an order with fewer of them pays for in stretch. It
// also spoils a line at the tile's edge, so tiles overlap by two columns and three rows a side.

const WIDTH = 32u;
const HEIGHT = 4u * THREADS / WIDTH;
const HALO = vec2u(WIDTH - INTERIOR_COLUMNS, HEIGHT - INTERIOR_ROWS) / 2u;
// The strain that a constraint lets be. The tile rounds a smaller correction differently at its two
// ends, and the same way in every substep, which is a steady force out of nowhere.
const TOLERANCE = 1e-5;
// How much of the way to its length a rigid edge goes in each round. Were the last rounds to go all
// the way, the edges between their cells would be left with all the strain.
const REACH = vec4f(1.0, 1.0, 0.8, 0.6);

// Where the particles are heading, from the tile's middle, and their inverse areas.
var<workgroup> tile: array<vec4f, WIDTH * HEIGHT>;

// Even and odd columns lie apart, so that neither a row nor every other particle of it meets a
// bank conflict.
fn slot(place: vec2u) -> u32 {
    return place.y * WIDTH + ((place.x / 2u) ^ ((place.x % 2u) * 20u));
}

// Where a particle is heading, from `middle`. A correction is a difference of two of these, which is
// exactly zero if no constraint acted. WGSL lets a compiler regroup sums, and so round the displacement
// as coarsely as a position, but not across the `min`.
fn heading(particle: Particle, middle: vec3f) -> vec3f {
    return min((particle.position - middle) + particle.displacement, vec3f(1e30));
}

fn keep_apart(a: ptr<function, vec4f>, b: ptr<function, vec4f>, rest: f32, compliance: f32, reach: f32) {
    let span = (*b).xyz - (*a).xyz;
    let strain = 1.0 - rest * inverseSqrt(fma(span.x, span.x, fma(span.y, span.y, fma(span.z, span.z, TINY))));
    let excess = select(0.0, strain, abs(strain) > TOLERANCE);
    let scale = excess / (((*a).w + (*b).w) * (1.0 / reach) + compliance);
    *a = vec4f((*a).xyz + span * (scale * (*a).w), (*a).w);
    *b = vec4f((*b).xyz - span * (scale * (*b).w), (*b).w);
}

fn solve_cell(sheet: Sheet, place: vec2u, reach: f32) {
    let slots = vec4u(slot(place), slot(place + vec2u(1u, 0u)), slot(place) + WIDTH, slot(place + vec2u(1u, 0u)) + WIDTH);
    var top_left = tile[slots.x];
    var top_right = tile[slots.y];
    var bottom_left = tile[slots.z];
    var bottom_right = tile[slots.w];
    keep_apart(&top_left, &bottom_right, sheet.lengths.z, sheet.compliances.z, reach);
    keep_apart(&top_right, &bottom_left, sheet.lengths.z, sheet.compliances.z, reach);
    keep_apart(&top_left, &top_right, sheet.lengths.x, sheet.compliances.x, reach);
    keep_apart(&bottom_left, &bottom_right, sheet.lengths.x, sheet.compliances.x, reach);
    keep_apart(&top_left, &bottom_left, sheet.lengths.y, sheet.compliances.y, reach);
    keep_apart(&top_right, &bottom_right, sheet.lengths.y, sheet.compliances.y, reach);
    tile[slots.x] = top_left;
    tile[slots.y] = top_right;
    tile[slots.z] = bottom_left;
    tile[slots.w] = bottom_right;
}

// Places outside the sheet repeat its border.
fn index_at(sheet: Sheet, place: vec2i) -> u32 {
    let inside = min(vec2u(max(place, vec2i())), vec2u(sheet.columns, sheet.rows) - 1u);
    return inside.y * sheet.columns + inside.x;
}

// The area-weighted facing of the four triangles that a particle makes with its neighbours.
fn facing(place: vec2u, on_sheet: vec2u, size: vec2u) -> vec3f {
    let low = place - vec2u(on_sheet > vec2u());
    let high = place + vec2u(on_sheet + 1u < size);
    let across = tile[slot(vec2u(high.x, place.y))] - tile[slot(vec2u(low.x, place.y))];
    let down = tile[slot(vec2u(place.x, high.y))] - tile[slot(vec2u(place.x, low.y))];
    return unit_or_zero(cross(down.xyz, across.xyz));
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let sheet = garments[job.garment].sheet;
    let first = garments[job.garment].first_particle;
    let size = vec2u(sheet.columns, sheet.rows);
    let tiles_across = (sheet.columns + INTERIOR_COLUMNS - 1u) / INTERIOR_COLUMNS;
    let which = vec2u(job.item % tiles_across, job.item / tiles_across);
    let corner = vec2i(which * vec2u(INTERIOR_COLUMNS, INTERIOR_ROWS)) - vec2i(HALO);
    let middle = unpack(before[first + index_at(sheet, corner + vec2i(vec2u(WIDTH, HEIGHT) / 2u))]).position;

    // Not needed until the end, but it loads alongside the particles.
    let scene = scene_of(job.garment);

    let own = vec2u(thread.local_index % WIDTH, thread.local_index / WIDTH);
    @unroll for (var row = 0u; row < HEIGHT; row += HEIGHT / 4u) {
        let place = own + vec2u(0u, row);
        let particle = unpack(before[first + index_at(sheet, corner + vec2i(place))]);
        tile[slot(place)] = vec4f(heading(particle, middle), particle.inverse_area);
    }
    workgroupBarrier();

    // A rope has one line of cells, whose other side is a copy that nothing ties to it.
    let cells = max(size, vec2u(2u)) - 1u;
    let cell = 2u * vec2u(thread.local_index % 16u, thread.local_index / 16u);
    @unroll for (var turn = 0u; turn < 4u; turn++) {
        let place = cell + vec2u(((turn + 1u) / 2u) % 2u, turn % 2u);
        if all(place < vec2u(WIDTH, HEIGHT) - 1u) && all(vec2u(corner + vec2i(place)) < cells) {
            solve_cell(sheet, place, REACH[turn]);
        }
        workgroupBarrier();
    }

    for (var item = thread.local_index; item < INTERIOR_COLUMNS * INTERIOR_ROWS; item += THREADS) {
        let place = HALO + vec2u(item % INTERIOR_COLUMNS, item / INTERIOR_COLUMNS);
        let on_sheet = vec2u(corner + vec2i(place));
        if any(on_sheet >= size) { continue; }
        let i = on_sheet.y * sheet.columns + on_sheet.x;
        let old = unpack(before[first + i]);
        var particle = old;
        let correction = tile[slot(place)].xyz - heading(old, middle);
        particle.displacement += correction;
        particle = advance(scene, i, particle);
        if particle.inverse_area != 0.0 {
            var push = sheet.hold_over * correction + drag(scene, airflow(scene, particle), facing(place, on_sheet, size));
            if BENDS && any(sheet.stiffnesses > vec3f()) { push += straighten(sheet, first + i, on_sheet, old); }
            particle.displacement = accelerate(scene, particle, push);
        }
        after[first + i] = pack(particle);
    }
}
