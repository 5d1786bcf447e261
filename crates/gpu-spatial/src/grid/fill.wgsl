// The last step of a grid's build. Thread `i` writes both parts of `vectors` (see `cells.wgsl`):
// the `i`th point in sorted order, from `order` and `positions`, and the table entries of keys `4i`
// to `4i + 3`, by binary search of the sorted `keys`.

// The coordinate stored for a point with a NaN. Centres and radii are clamped to MAX_COORDINATE_,
// so no search reaches it.
const OUT_OF_REACH = 4.0 * MAX_COORDINATE_;

fn main(thread: Thread) {
    let shape = params.shape;
    let index = thread.index;
    if index < shape.count {
        let item = order[index];
        let bits = position_bits(item);
        let position = select(clamp_coordinates_(bits), vec3f(OUT_OF_REACH), has_nan_(bits));
        vectors[index] = vec4u(bitcast<vec3u>(position), item);
    }
    if index <= shape.key_count / 4u {
        vectors[shape.count + index] = keys_below(4u * index + vec4u(0u, 1u, 2u, 3u), shape.count);
    }
}
