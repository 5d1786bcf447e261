// Provides `sum_around`, which visits the triangles around a vertex and loads each neighbour once.
//
// A ring is a cycle of neighbours in winding order, stored as offsets from the vertex so that
// vertices with the same offsets share one. Two entries in a row span a triangle. Offset 0 ends an
// open fan, and a repeated entry pads: both span triangles with no area, which add nothing.
//
// `headers[vertex]` is twice the index of the ring in `rings`, plus 1 if it has a tail. A ring has
// six entries in three pairs. A tail follows with (further pairs, seventh entry), then those pairs.
//
// It expects the slot `rings`, and these to be declared: `Centre`, the vertex's own data; `Spoke`, a
// neighbour's data relative to that; `Sum`, the accumulator; `load_spoke` and `add_triangle`.

fn sum_around(vertex: u32, header: u32, centre: Centre) -> Sum {
    let ring = header >> 1u;

    var spokes: array<Spoke, 6>;
    @unroll for (var i = 0u; i < 3u; i++) {
        let pair = rings[ring + i];
        spokes[2u * i] = load_spoke(centre, vertex + pair.x);
        spokes[2u * i + 1u] = load_spoke(centre, vertex + pair.y);
    }
    var sum = Sum();
    @unroll for (var i = 0u; i < 5u; i++) {
        sum = add_triangle(sum, spokes[i], spokes[i + 1u]);
    }

    var last = spokes[5];
    if (header & 1u) != 0u {
        let tail = rings[ring + 3u];
        let seventh = load_spoke(centre, vertex + tail.y);
        sum = add_triangle(sum, last, seventh);
        last = seventh;
        for (var i = 0u; i < tail.x; i++) {
            let pair = rings[ring + 4u + i];
            let a = load_spoke(centre, vertex + pair.x);
            let b = load_spoke(centre, vertex + pair.y);
            sum = add_triangle(add_triangle(sum, last, a), a, b);
            last = b;
        }
    }
    return add_triangle(sum, last, spokes[0]);
}
