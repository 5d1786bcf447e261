// Provides `vertex_value` for `vertex.wgsl`, so that one thread writes one vertex's unit normal to
// `output`. It is the area-weighted sum over the triangles around the vertex's particle, from
// `particles`, and on a mesh from `sides` and `tables`.

fn sum_on_sheet(g: u32, particle: u32, centre: vec3f) -> vec3f {
    let size = garments[g].levels[0].size;
    let place = vec2i(vec2u(particle % size.x, particle / size.x));
    let ring = array(vec2i(1, 0), vec2i(1, -1), vec2i(0, -1), vec2i(-1, 0), vec2i(-1, 1), vec2i(0, 1));
    // A spoke that leaves the sheet is zero, and so are its two triangles.
    var spokes: array<vec3f, 6>;
    @unroll for (var k = 0u; k < 6u; k++) {
        let other = vec2u(place + ring[k]);
        spokes[k] = position_of(g, select(particle, other.y * size.x + other.x, all(other < size))) - centre;
    }
    var sum = vec3f();
    @unroll for (var k = 0u; k < 6u; k++) { sum += cross(spokes[k], spokes[(k + 1u) % 6u]); }
    return sum;
}

fn sum_on_mesh(g: u32, particle: u32, centre: vec3f) -> vec3f {
    let lists = garments[g].tables.corners;
    let range = list_range(g, lists, particle);
    var sum = vec3f();
    for (var at = range.x; at < range.y; at++) {
        let side = word_row(g, lists.items, at);
        // The triangles from here on are copies that only hold extra hinges.
        if side / 3u >= garments[g].triangles { break; }
        let corners = corners_of(g, side / 3u);
        sum += cross(position_of(g, corners[(side + 1u) % 3u]) - centre, position_of(g, corners[(side + 2u) % 3u]) - centre);
    }
    return sum;
}

fn vertex_value(g: u32, particle: u32) -> vec3f {
    let centre = position_of(g, particle);
    var sum: vec3f;
    if is_sheet(g) { sum = sum_on_sheet(g, particle, centre); } else { sum = sum_on_mesh(g, particle, centre); }
    let spacing = garments[g].material.spacing;
    return unit_or_zero(sum / (spacing * spacing));
}
