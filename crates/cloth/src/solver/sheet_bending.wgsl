// A sheet is flat at rest, so its bending energy is that of a thin plate: the squares of second
// differences. That is the limit of the dihedral energy in `patches.wgsl`, and needs no tables.

// The force is taken this many substeps ahead. The part beyond one damps the finest ripples.
const BENDING_LEAD = 1.25;

// A neighbour as seen from `centre`, or zero if it does not exist.
fn seen_from(centre: Particle, at: u32, offset: i32, exists: bool) -> vec3f {
    let other = unpack(before[u32(i32(at) + select(0, offset, exists))]);
    return (other.position - centre.position) + BENDING_LEAD * (other.displacement - centre.displacement);
}

// What bending adds to the displacement of the particle `centre`, which is `before[at]`.
fn straighten(sheet: Sheet, at: u32, place: vec2u, centre: Particle) -> vec3f {
    let room_before = place;
    let room_after = vec2u(sheet.columns, sheet.rows) - 1u - place;
    let strides = vec2i(1, i32(sheet.columns));
    // A line on the border stands for a strip half as wide.
    let widths = select(vec2f(0.5), vec2f(1.0), min(room_before, room_after).yx > vec2u());

    var force = vec3f();
    var nearest: array<vec3f, 4>;
    @unroll for (var axis = 0u; axis < 2u; axis++) {
        let back = seen_from(centre, at, -strides[axis], room_before[axis] >= 1u);
        let ahead = seen_from(centre, at, strides[axis], room_after[axis] >= 1u);
        let far_back = seen_from(centre, at, -2 * strides[axis], room_before[axis] >= 2u);
        let far_ahead = seen_from(centre, at, 2 * strides[axis], room_after[axis] >= 2u);
        let sum = 2.0 * f32(min(room_before[axis], room_after[axis]) >= 1u) * (back + ahead)
            - f32(room_before[axis] >= 2u) * (far_back - 2.0 * back)
            - f32(room_after[axis] >= 2u) * (far_ahead - 2.0 * ahead);
        force += sheet.stiffnesses[axis] * widths[axis] * sum;
        nearest[axis] = back;
        nearest[axis + 2u] = ahead;
    }
    @unroll for (var cell = 0u; cell < 4u; cell++) {
        let forwards = vec2(cell % 2u == 1u, cell / 2u == 1u);
        let exists = all(select(room_before, room_after, forwards) >= vec2u(1u));
        let offsets = select(-strides, strides, forwards);
        let diagonal = seen_from(centre, at, offsets.x + offsets.y, exists);
        let twist = diagonal - nearest[2u * (cell % 2u)] - nearest[2u * (cell / 2u) + 1u];
        force -= sheet.stiffnesses.z * f32(exists) * twist;
    }
    return force * centre.inverse_area;
}
