// Writes the parts of `nodes` that a refit leaves alone. Thread `i` copies the items of ranks `4i`
// to `4i + 3` from `order` into their leaf. It also writes the first ranks of groups `4i` to
// `4i + 3` to the table of groups, by binary search of `keys`, which holds each rank's group.

fn main(thread: Thread) {
    let shape = params.shape;
    let indices = 4u * thread.index + vec4u(0u, 1u, 2u, 3u);
    if indices.x < shape.count {
        let ranks = min(indices, vec4u(shape.count - 1u));
        nodes[bvh_items_at_(shape, indices.x)] = vec4u(order[ranks.x], order[ranks.y], order[ranks.z], order[ranks.w]);
    }
    if indices.x <= shape.group_count {
        // With one group there was no second sort, so `keys` holds curve indices, not groups.
        var first_ranks = vec4u(0u, vec3u(shape.count));
        if shape.group_count > 1u { first_ranks = keys_below(indices, shape.count); }
        nodes[shape.groups_at + thread.index] = first_ranks;
    }
}
