// Puts the visible splats' boxes in order from front to back, and counts each block's list entries.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count {
        return;
    }
    let count = visible[0];
    let first = group.index * BLOCK + thread.local_index;
    var found: array<u32, PER_THREAD>;
    if group.index * BLOCK < count {
        @unroll for (var i = 0u; i < PER_THREAD; i++) {
            found[i] = boxes[order[count - 1u - min(first + i * 256u, count - 1u)]];
        }
    }
    var entries = 0u;
    @unroll for (var i = 0u; i < PER_THREAD; i++) {
        if first + i * 256u < count {
            ordered_boxes[first + i * 256u] = found[i];
            entries += box_area(found[i]);
        }
    }
    let total = scan_exclusive(thread, entries).total;
    if thread.local_index == 0u {
        offsets[group.index] = total;
    }
}
