// A workgroup takes two blocks of the visible splats, from front to back. It copies their `boxes` to
// `ordered_boxes`, and writes how many lie in each row to `offsets`.
//
// Two more lines of `offsets` get the entries that each block needs in all: in bins, then in rows.

fn main(thread: Thread, group: Workgroup) {
    let count = visible[0];
    if group.index * 2u * BLOCK >= count {
        return;
    }
    let rank = scan_rank(thread);
    let first = group.index * 2u * BLOCK + rank * BOXES_PER_THREAD;
    var found: array<u32, BOXES_PER_THREAD>;
    @unroll for (var i = 0u; i < BOXES_PER_THREAD; i++) {
        let box = boxes[order[count - 1u - min(first + i, count - 1u)]];
        found[i] = select(EMPTY_BOX, box, first + i < count);
    }
    clear_counts(rank);

    var needed = vec2u();
    @unroll for (var i = 0u; i < BOXES_PER_THREAD; i++) {
        needed += entries_of(found[i]);
    }
    let in_bins = scan_exclusive(thread, needed.x);
    let in_rows = scan_exclusive(thread, needed.y);
    if rank == THREADS_PER_BLOCK {
        let at = params.lines * params.stride / 2u + group.index;
        offsets[at] = vec2u(in_bins.prefix, in_bins.total - in_bins.prefix);
        offsets[at + params.stride / 2u] = vec2u(in_rows.prefix, in_rows.total - in_rows.prefix);
    }

    // Blocks that do not fit are left out whole, except for the first, which keeps what does.
    var needed_so_far = vec2u(in_bins.prefix, in_rows.prefix);
    if any(needed_so_far + needed > params.room) {
        @unroll for (var i = 0u; i < BOXES_PER_THREAD; i++) {
            needed_so_far += entries_of(found[i]);
            found[i] = select(EMPTY_BOX, found[i], all(needed_so_far <= params.room));
        }
    }
    @unroll for (var i = 0u; i < BOXES_PER_THREAD; i += 4u) {
        if first + i < count {
            ordered_boxes[(first + i) / 4u] = vec4u(found[i], found[i + 1u], found[i + 2u], found[i + 3u]);
        }
    }
    @unroll for (var i = 0u; i < BOXES_PER_THREAD; i++) {
        count_box(rank, found[i]);
    }
    write_counts(thread, group.index);
}
