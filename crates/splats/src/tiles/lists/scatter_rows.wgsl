// A workgroup reads a block of the visible splats from `order` and `ordered_boxes`, and lists them by
// row in `row_splats` and `row_boxes`, at the places that `offsets` gives.

fn load_entry(index: u32) -> vec2u {
    return vec2u(ordered_boxes[index], order[visible[0] - 1u - index]);
}

fn store_entry(index: u32, entry: vec2u) {
    row_boxes[index] = entry.x;
    row_splats[index] = entry.y;
}

fn main(thread: Thread, group: Workgroup) {
    let kept = min(totals[FITTING_BLOCKS], totals[FITTING_BLOCKS + 1u]);
    if group.index < kept {
        let first = group.index * BLOCK;
        scatter(thread, group.index, kept, vec2u(first, min(first + BLOCK, visible[0])));
    }
}
