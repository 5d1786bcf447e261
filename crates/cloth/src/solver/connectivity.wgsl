// A garment's connectivity, which is computed for a sheet and read from `sides` for a mesh.
// Provides `corners_of`, `triangle_at`, and the edges and vertices that each triangle represents.
// Expects `garments`, `sides` and `tables.wgsl`.

const PARTICLE_MASK = (1u << PARTICLE_BITS) - 1u;

fn is_sheet(g: u32) -> bool {
    return garments[g].first_side == NONE;
}

// The three particles of a triangle, counted within its garment.
fn corners_of(g: u32, triangle: u32) -> vec3u {
    if is_sheet(g) {
        let columns = garments[g].levels[0].size.x;
        let cell = triangle / 2u;
        let top = cell + cell / (columns - 1u);
        return top + select(vec3u(0u, columns, 1u), vec3u(1u, columns, columns + 1u), triangle % 2u == 1u);
    }
    let at = garments[g].first_side + 3u * triangle;
    return vec3u(sides[at].corner, sides[at + 1u].corner, sides[at + 2u].corner) & vec3u(PARTICLE_MASK);
}

// Each edge and vertex is owned by one representative triangle, so that collision tests it once.
// Side `k` runs from corner `k` to the next.
fn sides_owned_by(g: u32, triangle: u32) -> vec3<bool> {
    if is_sheet(g) {
        let is_last = sheet_cell(g, triangle) + 2u == garments[g].levels[0].size;
        return select(vec3(true), vec3(false, is_last.y, is_last.x), triangle % 2u == 1u);
    }
    let at = garments[g].first_side + 3u * triangle;
    let corners = corners_of(g, triangle);
    let wings = vec3u(sides[at].wing, sides[at + 1u].wing, sides[at + 2u].wing) & vec3u(PARTICLE_MASK);
    return (wings == corners) | (corners.zxy < wings);
}

fn corners_owned_by(g: u32, triangle: u32) -> vec3<bool> {
    if is_sheet(g) {
        let is_last = sheet_cell(g, triangle) + 2u == garments[g].levels[0].size;
        return select(vec3(true, is_last.y, is_last.x), vec3(false, false, all(is_last)), triangle % 2u == 1u);
    }
    let corners = corners_of(g, triangle);
    let lists = garments[g].tables.corners;
    var owned: vec3<bool>;
    @unroll for (var k = 0u; k < 3u; k++) {
        owned[k] = word_row(g, lists.items, word_row(g, lists.starts, corners[k])) == 3u * triangle + k;
    }
    return owned;
}

// One of the triangles around a particle, which must have at least one.
fn triangle_at(g: u32, particle: u32) -> u32 {
    if is_sheet(g) {
        let size = garments[g].levels[0].size;
        let cell = min(vec2u(particle % size.x, particle / size.x), size - 2u);
        return 2u * (cell.y * (size.x - 1u) + cell.x);
    }
    let lists = garments[g].tables.corners;
    return word_row(g, lists.items, word_row(g, lists.starts, particle)) / 3u;
}

// The column and the row of a sheet's triangle.
fn sheet_cell(g: u32, triangle: u32) -> vec2u {
    let cells = garments[g].levels[0].size.x - 1u;
    return vec2u(triangle / 2u % cells, triangle / 2u / cells);
}
