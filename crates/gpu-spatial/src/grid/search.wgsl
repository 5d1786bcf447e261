// Provides `GridSearch`, the state of a search, and the steps of a search that read no buffer,
// which all the grids in a shader share. Expects `cells.wgsl`.
//
// A search visits the box of cells around its sphere, one group after another, in runs. A run is a
// stretch of cells along x whose keys are consecutive.

struct GridSearch {
    item: u32,
    position: vec3f,
    budget: u32,
    cut_short: bool,
    center_: vec3f,
    squared_radius_: f32,
    // The first and last cell of the box, inclusive.
    low_: vec3i,
    high_: vec3i,
    // The first cell and the group of the next run.
    cell_: vec3i,
    group_: u32,
    // One past the last group to visit.
    end_group_: u32,
    // The first cell and the length of the current run.
    run_: vec3i,
    run_length_: u32,
    // The range of the current run's points that are still to be examined.
    at_: u32,
    end_: u32,
}

// Restarts the search at the first cell of `first_group`, with no current run.
fn cells_start_(search: ptr<function, GridSearch>, first_group: u32, end_group: u32) {
    (*search).cell_ = (*search).low_;
    (*search).group_ = first_group;
    (*search).end_group_ = end_group;
    (*search).at_ = (*search).end_;
}

// Moves on to the next run of cells, and returns its first key.
fn cells_next_run_(shape: GridShape_, search: ptr<function, GridSearch>) -> u32 {
    let low = (*search).low_;
    let high = (*search).high_;
    var cell = (*search).cell_;
    let key = cell_key_(shape, cell, (*search).group_);
    // A run ends with the box, where keys wrap around, or where it would reach another group's
    // keys.
    let cells = min(u32(high.x - cell.x) + 1u, min(shape.key_count - key, shape.group_stride));
    (*search).run_ = cell;
    (*search).run_length_ = cells;

    cell.x += i32(cells);
    if cell.x > high.x { cell = vec3i(low.x, cell.y + 1, cell.z); }
    if cell.y > high.y { cell = vec3i(low.xy, cell.z + 1); }
    if cell.z > high.z {
        cell = low;
        (*search).group_++;
    }
    (*search).cell_ = cell;
    return key;
}

// Whether a point is within the radius and in a cell of the current run. Unrelated cells can hash
// to the same keys, so without the second test a point could be reported twice.
fn cells_accept_(shape: GridShape_, search: GridSearch, position: vec3f) -> bool {
    let gap = position - search.center_;
    let offset = bitcast<vec3u>(cell_of_(shape, position) - search.run_);
    return dot(gap, gap) <= search.squared_radius_ && all(offset < vec3u(search.run_length_, 1u, 1u));
}
