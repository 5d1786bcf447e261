// A workgroup takes a block of one row's entries, and counts those of `row_boxes` in each column.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= first_blocks[params.rows] {
        return;
    }
    let range = ranges[group.index];
    var found: vec4u;
    @unroll for (var i = 0u; i < 4u; i++) {
        let entry = range.x + i * 256u + thread.local_index;
        found[i] = select(EMPTY_BOX, row_boxes[min(entry, range.y - 1u)], entry < range.y);
    }
    write_counts(thread, group.index, found);
}
