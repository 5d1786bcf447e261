// A workgroup reads one of the `ranges` of a row's entries from `row_boxes` and `row_splats`, and lists
// them by column in `entry_splats`, at the places that `offsets` gives.

fn load_entry(index: u32) -> vec2u {
    return vec2u(row_boxes[index], row_splats[index]);
}

fn store_entry(index: u32, entry: vec2u) {
    entry_splats[index] = entry.y;
}

fn main(thread: Thread, group: Workgroup) {
    let blocks = first_blocks[params.rows];
    if group.index < blocks {
        scatter(thread, group.index, blocks, ranges[group.index].xy);
    }
}
