// A workgroup lists a block of one row's entries by column, in `entry_splats`.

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
