// A workgroup takes `BLOCKS_AT_ONCE` blocks of the entries in rows. It trims each large one of
// `row_boxes` to the columns that its splat's ellipse reaches in that row, and writes how many lie in
// each column to `offsets`.

// Trimming a box of fewer bins saves less than fetching its splat costs.
const FEWEST_BINS_TO_TRIM = 16u;
// In pixels. It allows for rounding.
const MARGIN = 0.02;

fn trimmed(box: u32, splat: Projected, row: u32) -> u32 {
    let first_pixel = vec2f(0.5, f32(row) * params.bin_size + 0.5) - splat.center;
    let reached = ellipse_bounds(splat, first_pixel, first_pixel + params.bin_size - 1.0);
    let pixels = vec2f(reached.least.x + 1.0 - MARGIN, reached.most.x + MARGIN) - first_pixel.x;
    let columns = vec2f(columns_of(box));
    let bins = vec2u(clamp(pixels / params.bin_size, columns.xx, columns.yy - 1.0));
    return min(bins.x, bins.y) | (bins.y << 16u);
}

fn main(thread: Thread, group: Workgroup) {
    let blocks = first_blocks[params.rows];
    let first_block = group.index * BLOCKS_AT_ONCE;
    if first_block >= blocks {
        return;
    }
    let rank = thread.local_index;
    let block = first_block + rank / THREADS_PER_BLOCK;
    let range = ranges[min(block, blocks - 1u)];
    let first = range.x + rank % THREADS_PER_BLOCK;
    var found: array<u32, BOXES_PER_THREAD>;
    @unroll for (var i = 0u; i < BOXES_PER_THREAD; i++) {
        let entry = first + i * THREADS_PER_BLOCK;
        found[i] = select(EMPTY_BOX, row_boxes[min(entry, range.y - 1u)], entry < range.y && block < blocks);
    }
    clear_counts(rank);

    // A bit for each of the thread's boxes.
    var large = 0u;
    @unroll for (var i = 0u; i < BOXES_PER_THREAD; i++) {
        let is_large = entries_of(found[i]).x >= FEWEST_BINS_TO_TRIM;
        large |= u32(is_large) << i;
        count_box(rank, select(found[i], EMPTY_BOX, is_large));
    }
    for (; large != 0u; large &= large - 1u) {
        let entry = first + firstTrailingBit(large) * THREADS_PER_BLOCK;
        let box = trimmed(row_boxes[entry], projected_load(row_splats[entry]), range.z);
        row_boxes[entry] = box;
        count_box(rank, box);
    }
    write_counts(thread, first_block);
}
