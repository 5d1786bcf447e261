// Provides `cell_of_` and `cell_key_`, which map a position to its cell and a cell to its hash key.
// Expects the struct `GridShape_`.
//
// A grid's buffer has two parts. First come the points, sorted by key, each a `vec4u` of its
// position's bits and its item. Then comes a table of the index of each key's first point, four to
// a vector, which ends with the number of points.
//
// Only y and z are hashed, and x is added. So a run of cells along x has consecutive keys, and its
// points are one range of the buffer. Each group offsets the keys by `group_stride`, so within a
// run no longer than that, a cell's points in one group never share a key with its points in
// another.

// Cell coordinates are clamped to ±2^29, so that the difference of any two fits an `i32`.
const MAX_CELL_ = 536870912.0f;

// The build and the search must agree on a point's cell. A lone multiplication cannot be fused or
// reordered, so every kernel rounds it alike.
fn cell_of_(shape: GridShape_, position: vec3f) -> vec3i {
    return vec3i(clamp(floor(position * shape.cells_per_unit), vec3f(-MAX_CELL_), vec3f(MAX_CELL_)));
}

fn cell_key_(shape: GridShape_, cell: vec3i, group: u32) -> u32 {
    let words = bitcast<vec3u>(cell);
    // A multiply-xorshift hash, with the golden ratio's and MurmurHash3's multipliers.
    var row = words.y * 0x9e3779b1u + words.z * 0x85ebca6bu;
    row = (row ^ (row >> 15u)) * 0xc2b2ae35u;
    row ^= row >> 16u;
    return (row + words.x + group * shape.group_stride) & (shape.key_count - 1u);
}
