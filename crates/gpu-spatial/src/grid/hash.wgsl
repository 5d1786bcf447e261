// The first step of a grid's build. One thread reads one point from `positions` and its group from
// `groups`, and writes the key of its cell to `keys`.

fn main(thread: Thread) {
    let item = thread.index;
    if item >= thread.count { return; }
    let bits = position_bits(item);
    let key = cell_key_(params.shape, cell_of_(params.shape, clamp_coordinates_(bits)), group_of(item));
    // Points with a NaN are spread over all keys, so that they do not use up the budget of searches
    // in one cell.
    keys[item] = select(key, item & (params.shape.key_count - 1u), has_nan_(bits));
}
