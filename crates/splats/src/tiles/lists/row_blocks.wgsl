// A workgroup reads the rows' lengths from `offsets`, cuts one row's entries into blocks, and writes
// their `ranges`: a start, an end and the row. It also writes the row's first block to `first_blocks`,
// which ends with the number of blocks in all rows.

// The row's first block, its first entry and its length.
var<workgroup> own_row: vec3u;

fn main(thread: Thread, group: Workgroup) {
    let row = scan_rank(thread);
    let kept = min(totals[FITTING_BLOCKS], totals[FITTING_BLOCKS + 1u]);
    let length = select(0u, offsets[min(row, params.lines) * params.stride + kept], row < params.lines);
    let start = scan_exclusive(thread, length).prefix;
    let blocks = scan_exclusive(thread, (length + params.block - 1u) / params.block);
    if row == group.index {
        own_row = vec3u(blocks.prefix, start, length);
        first_blocks[row] = blocks.prefix;
        if row == 0u {
            first_blocks[params.lines] = blocks.total;
        }
    }
    workgroupBarrier();
    for (var block = thread.local_index; block * params.block < own_row.z; block += 256u) {
        let range = min(vec2u(block, block + 1u) * params.block, own_row.zz);
        ranges[own_row.x + block] = vec4u(own_row.y + range, group.index, 0u);
    }
}
