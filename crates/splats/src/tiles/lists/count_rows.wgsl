// A workgroup takes a block of the visible splats, from front to back, four to a thread. It copies
// their `boxes` to `ordered_boxes`, and counts those in each row.
//
// Two more lines of `offsets` get the entries that the block needs in all: in bins, then in rows.

fn main(thread: Thread, group: Workgroup) {
    let count = visible[0];
    if group.index * BLOCK >= count {
        return;
    }
    let first = group.index * BLOCK + 4u * scan_rank(thread);
    var found: vec4u;
    @unroll for (var i = 0u; i < 4u; i++) {
        found[i] = boxes[order[count - 1u - min(first + i, count - 1u)]];
    }
    found = select(vec4u(EMPTY_BOX), found, first + vec4u(0u, 1u, 2u, 3u) < vec4u(count));

    var needed = vec2u();
    var needed_so_far: array<vec2u, 4>;
    @unroll for (var i = 0u; i < 4u; i++) {
        let columns = columns_of(found[i]);
        let rows = rows_of(found[i]);
        needed += vec2u(columns.y - columns.x, 1u) * (rows.y - rows.x);
        needed_so_far[i] = needed;
    }
    let in_bins = scan_exclusive(thread, needed.x);
    let in_rows = scan_exclusive(thread, needed.y);
    if thread.local_index == 0u {
        offsets[params.lines * params.stride + group.index] = in_bins.total;
        offsets[(params.lines + 1u) * params.stride + group.index] = in_rows.total;
    }

    // Blocks that do not fit are left out whole, except for the first, which keeps what does.
    @unroll for (var i = 0u; i < 4u; i++) {
        let fits = all(vec2u(in_bins.prefix, in_rows.prefix) + needed_so_far[i] <= params.room);
        found[i] = select(EMPTY_BOX, found[i], fits);
    }
    if first < count {
        ordered_boxes[first / 4u] = found;
    }
    write_counts(thread, group.index, found);
}
