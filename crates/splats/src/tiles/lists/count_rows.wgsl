// A workgroup takes one large block of the visible splats or two small ones, from front to back, four
// to a thread. It copies their `boxes` to `ordered_boxes`, and writes how many lie in each row to
// `offsets`.
//
// Two more lines of `offsets` get the entries that each block needs in all: in bins, then in rows.

fn write_needed(block: u32, needed: vec2u) {
    offsets[params.lines * params.stride + block] = needed.x;
    offsets[(params.lines + 1u) * params.stride + block] = needed.y;
}

fn main(thread: Thread, group: Workgroup) {
    let count = visible[0];
    let first_block = group.index * BLOCKS_AT_ONCE;
    if first_block * BLOCK >= count {
        return;
    }
    let rank = scan_rank(thread);
    let first = first_block * BLOCK + 4u * rank;
    var found: vec4u;
    @unroll for (var i = 0u; i < 4u; i++) {
        found[i] = boxes[order[count - 1u - min(first + i, count - 1u)]];
    }
    found = select(vec4u(EMPTY_BOX), found, first + vec4u(0u, 1u, 2u, 3u) < vec4u(count));
    clear_counts(rank);

    var needed = vec2u();
    @unroll for (var i = 0u; i < 4u; i++) {
        needed += entries_of(found[i]);
    }
    let in_bins = scan_exclusive(thread, needed.x);
    let in_rows = scan_exclusive(thread, needed.y);
    var needed_so_far = vec2u(in_bins.prefix, in_rows.prefix);
    // The first thread of the last block knows what is needed before that block, and so within it.
    if rank == 256u - THREADS_PER_BLOCK {
        if BLOCKS_AT_ONCE == 2u {
            write_needed(first_block, needed_so_far);
        }
        write_needed(first_block + BLOCKS_AT_ONCE - 1u, vec2u(in_bins.total, in_rows.total) - needed_so_far);
    }

    // Blocks that do not fit are left out whole, except for the first, which keeps what does.
    @unroll for (var i = 0u; i < 4u; i++) {
        needed_so_far += entries_of(found[i]);
        found[i] = select(EMPTY_BOX, found[i], all(needed_so_far <= params.room));
        count_box(rank, found[i]);
    }
    if first < count {
        ordered_boxes[first / 4u] = found;
    }
    write_counts(thread, first_block);
}
