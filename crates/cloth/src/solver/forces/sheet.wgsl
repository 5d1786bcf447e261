// Stretch, shear, bending and air forces on a sheet. One workgroup loads one tile of `particles`,
// with a halo, into workgroup memory. Each thread then writes the `forces` on ROWS_PER_THREAD
// particles of one column.

// The bending stencil reaches two particles in each direction.
const HALO = 2u;
const WIDTH = TILE_COLUMNS + 2u * HALO;
const HEIGHT = TILE_ROWS + 2u * HALO;
const THREADS = TILE_COLUMNS * TILE_ROWS / ROWS_PER_THREAD;
const SLOTS = WIDTH * HEIGHT;

// The tile's positions and displacements. FXC fails on an array of these arrays.
var<workgroup> tile_x: array<f32, SLOTS>;
var<workgroup> tile_y: array<f32, SLOTS>;
var<workgroup> tile_z: array<f32, SLOTS>;
var<workgroup> tile_dx: array<f32, SLOTS>;
var<workgroup> tile_dy: array<f32, SLOTS>;
var<workgroup> tile_dz: array<f32, SLOTS>;

fn tile_position(slot: i32) -> vec3f {
    return vec3f(tile_x[slot], tile_y[slot], tile_z[slot]);
}

fn tile_displacement(slot: i32) -> vec3f {
    return vec3f(tile_dx[slot], tile_dy[slot], tile_dz[slot]);
}

fn store_in_tile(slot: u32, position: vec3f, displacement: vec3f) {
    tile_x[slot] = position.x;
    tile_y[slot] = position.y;
    tile_z[slot] = position.z;
    tile_dx[slot] = displacement.x;
    tile_dy[slot] = displacement.y;
    tile_dz[slot] = displacement.z;
}

// The offset from slot `origin` to `slot`, taken `bending_lead` substeps further ahead to damp
// bending.
fn bending_offset(material: Material, slot: i32, origin: i32) -> vec3f {
    let relative = tile_displacement(slot) - tile_displacement(origin);
    return tile_position(slot) - tile_position(origin) + material.bending_lead * relative;
}

// The index of the particle at a column and row, clamped to the sheet.
fn index_at(size: vec2u, place: vec2i) -> u32 {
    let inside = min(vec2u(max(place, vec2i())), size - 1u);
    return inside.y * size.x + inside.x;
}

struct Forces {
    elastic: vec3f,
    normal: vec3f,
}

// The elastic force and the normal of the particle at column and row `place`, and at `slot` in the
// tile.
fn forces_at(sheet: Sheet, material: Material, size: vec2u, place: vec2u, slot: i32) -> Forces {
    let centre = tile_position(slot);
    let strides = vec2i(1, i32(WIDTH));
    // `room[0]` counts the particles before this one, and `room[1]` those after, in its row (x) and
    // column (y).
    let room = array(place, size - 1u - place);
    let is_inner = min(room[0], room[1]) > vec2u();
    // A row or column on the border stands for a strip half as wide.
    let widths = select(vec2f(0.5), vec2f(1.0), is_inner.yx);

    var force = vec3f();
    var nearest: array<array<vec3f, 2>, 2>;
    var bending_offsets: array<array<vec3f, 2>, 2>;
    @unroll for (var axis = 0u; axis < 2u; axis++) {
        var curvatures = vec3f();
        @unroll for (var direction = 0u; direction < 2u; direction++) {
            let stride = strides[axis] * (2 * i32(direction) - 1);
            let near = tile_position(slot + stride) - centre;
            nearest[axis][direction] = near;
            let inverse = inverse_length(near);
            let tension = sheet.springs[axis] * extension(material, dot(near, near) * inverse, sheet.spacing[axis]);
            force += near * (f32(room[direction][axis] >= 1u) * widths[axis] * tension * inverse);
            // Thin-plate bending: the energy is the sum of squared second differences.
            bending_offsets[axis][direction] = bending_offset(material, slot + stride, slot);
            let beyond = bending_offset(material, slot + 2 * stride, slot) - 2.0 * bending_offsets[axis][direction];
            curvatures += 2.0 * f32(is_inner[axis]) * bending_offsets[axis][direction] - f32(room[direction][axis] >= 2u) * beyond;
        }
        force += sheet.bending[axis] * widths[axis] * curvatures;
    }
    @unroll for (var cell = 0u; cell < 4u; cell++) {
        let along = nearest[0][cell % 2u];
        let down = nearest[1][cell / 2u];
        let exists = f32(room[cell % 2u].x >= 1u && room[cell / 2u].y >= 1u);
        let opposite = slot + dot(strides, 2 * vec2i(vec2u(cell % 2u, cell / 2u)) - 1);
        let diagonal = tile_position(opposite) - centre;
        let twist = bending_offset(material, opposite, slot) - bending_offsets[0][cell % 2u] - bending_offsets[1][cell / 2u];
        // Shear is the difference between a cell's two diagonals, so pure stretch causes no shear
        // force.
        let inverse = inverse_length(diagonal);
        let sheared = extension(material, dot(diagonal, diagonal) * inverse, distance(along, down));
        force += exists * (diagonal * (sheet.shear * sheared * inverse) - sheet.bending.z * twist);
    }
    return Forces(force, unit_or_zero(cross(nearest[1][1] - nearest[1][0], nearest[0][1] - nearest[0][0])));
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let size = garments[g].levels[0].size;
    let first = garments[g].first_particle;
    let tiles_across = (size.x + TILE_COLUMNS - 1u) / TILE_COLUMNS;
    let corner = vec2u(job.item % tiles_across, job.item / tiles_across) * vec2u(TILE_COLUMNS, TILE_ROWS);

    @unroll for (var chunk = 0u; chunk < (SLOTS + THREADS - 1u) / THREADS; chunk++) {
        let slot = chunk * THREADS + thread.local_index;
        let place = vec2i(corner + vec2u(slot % WIDTH, slot / WIDTH)) - i32(HALO);
        let particle = unpack(particles[first + index_at(size, place)]);
        if slot < SLOTS { store_in_tile(slot, leading_position(particle), particle.displacement); }
    }
    let sheet = garments[g].sheet;
    let material = garments[g].material;
    let origin = garments[g].origin.xyz;
    workgroupBarrier();

    for (var row = thread.local_index / TILE_COLUMNS; row < TILE_ROWS; row += TILE_ROWS / ROWS_PER_THREAD) {
        let in_tile = vec2u(thread.local_index % TILE_COLUMNS, row);
        let place = corner + in_tile;
        if any(place >= size) { return; }
        let i = place.y * size.x + place.x;
        let particle = unpack(particles[first + i]);
        let local = forces_at(sheet, material, size, place, i32(dot(in_tile + HALO, vec2u(1u, WIDTH))));
        var force = local.elastic;
        if material.drag > 0.0 {
            force += particle.area * drag(material, origin + particle.position, particle.displacement, local.normal);
        }
        forces[garments[g].levels[0].first_node + i] = vec4i(to_units(material, force), bitcast<i32>(particle.area));
    }
}
