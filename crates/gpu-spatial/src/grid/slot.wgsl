// Provides the functions of one `GridSlot`, whose name replaces `SLOT`. The rustdoc of `GridSlot`
// describes the public ones. Expects the binding `SLOT_vectors_`, `params.SLOT_shape_`,
// `GRID_BUDGET_`, and `search.wgsl`, `cells.wgsl`, `coordinates.wgsl` and `loop_limit.wgsl`.

fn SLOT_count() -> u32 {
    return params.SLOT_shape_.count;
}

fn SLOT_item(rank: u32) -> u32 {
    return SLOT_vectors_[rank].w;
}

fn SLOT_within(center: vec3f, radius: f32) -> GridSearch {
    let shape = params.SLOT_shape_;
    let reach = clamp(radius, 0.0, MAX_COORDINATE_);
    var search: GridSearch;
    search.budget = GRID_BUDGET_;
    search.center_ = clamp_coordinates_(bitcast<vec3u>(center));
    // A negative radius or a NaN centre finds nothing, since no squared distance is below zero.
    search.squared_radius_ = select(reach * reach, -1.0, radius < 0.0 || has_nan_(bitcast<vec3u>(center)));
    search.low_ = cell_of_(shape, search.center_ - reach);
    search.high_ = cell_of_(shape, search.center_ + reach);
    cells_start_(&search, 0u, shape.group_count);
    return search;
}

fn SLOT_only_groups(search: ptr<function, GridSearch>, first: u32, end: u32) {
    cells_start_(search, first, min(end, params.SLOT_shape_.group_count));
}

fn SLOT_next(search: ptr<function, GridSearch>) -> bool {
    while (*search).at_ < (*search).end_ || (*search).group_ < (*search).end_group_ {
        if (*search).budget == 0u {
            (*search).cut_short = true;
            break;
        }
        (*search).budget--;
        if (*search).at_ == (*search).end_ {
            let key = cells_next_run_(params.SLOT_shape_, search);
            (*search).at_ = SLOT_first_point_(key);
            (*search).end_ = SLOT_first_point_(key + (*search).run_length_);
            continue;
        }
        let point = SLOT_vectors_[(*search).at_];
        (*search).at_++;
        if cells_accept_(params.SLOT_shape_, *search, bitcast<vec3f>(point.xyz)) {
            (*search).item = point.w;
            (*search).position = bitcast<vec3f>(point.xyz);
            return true;
        }
    }
    return false;
}

fn SLOT_cut_short(search: GridSearch) -> bool {
    return search.cut_short || loops_have_run_out_(SLOT_count());
}

// The index of the first point whose key is at least `key`.
fn SLOT_first_point_(key: u32) -> u32 {
    return SLOT_vectors_[SLOT_count() + key / 4u][key % 4u];
}
