// Writes an entry, a bin and a splat, for every bin in every splat's box.
//
// Threads share out the entries and not the splats, so a huge splat holds nobody up. Each block of
// splats has a workgroup that writes its first entries. Every multiple of `CHUNK` has one too, which
// writes a chunk if it finds itself deep inside a block, and otherwise leaves.

var<workgroup> block_starts: array<u32, BLOCK>;

fn block_holding(entry: u32) -> u32 {
    var block = 0u;
    for (var step = 1u << firstLeadingBit(params.blocks); step != 0u; step >>= 1u) {
        if block + step < params.blocks && offsets[block + step] <= entry {
            block += step;
        }
    }
    return block;
}

fn write_entry(block: u32, count: u32, entry: u32) {
    var owner = 0u;
    @unroll for (var level = 1u; level < BLOCK_BITS + 1u; level++) {
        let next = owner + (BLOCK >> level);
        owner = select(owner, next, block_starts[next] <= entry);
    }
    let place = block * BLOCK + owner;
    let corners = box_corners(ordered_boxes[place]);
    let width = corners.z + 1u - corners.x;
    let within = entry - block_starts[owner];
    // Exact for a box of up to 256 × 256 bins, and much cheaper than an integer division.
    let row = u32((f32(within) + 0.5) / f32(width));
    entry_bins[entry] = (corners.y + row) * params.columns + corners.x + within - row * width;
    entry_splats[entry] = order[count - 1u - place];
}

fn main(thread: Thread, group: Workgroup) {
    let total = min(offsets[params.blocks], params.capacity);
    var block = group.index - params.chunks;
    var start = group.index * CHUNK;
    var end = start + CHUNK;
    if group.index < params.chunks {
        if start >= total {
            return;
        }
        block = block_holding(start);
        if start < offsets[block] + CHUNK {
            return;
        }
    } else {
        if block >= params.blocks {
            return;
        }
        start = offsets[block];
        end = (start + 2u * CHUNK - 1u) / CHUNK * CHUNK;
    }
    end = min(end, min(offsets[block + 1u], total));
    if start >= end {
        return;
    }

    let count = visible[0];
    let own = scan_rank(thread) * PER_THREAD;
    var before: array<u32, PER_THREAD>;
    var entries = 0u;
    @unroll for (var i = 0u; i < PER_THREAD; i++) {
        let place = block * BLOCK + own + i;
        before[i] = entries;
        entries += select(0u, box_area(ordered_boxes[min(place, count - 1u)]), place < count);
    }
    let first = offsets[block] + scan_exclusive(thread, entries).prefix;
    @unroll for (var i = 0u; i < PER_THREAD; i++) {
        block_starts[own + i] = first + before[i];
    }
    workgroupBarrier();

    // Two searches at a time keep each other from waiting. A thread's last entry may be written twice.
    for (var entry = start + thread.local_index; entry < end; entry += 512u) {
        write_entry(block, count, entry);
        write_entry(block, count, select(entry, entry + 256u, entry + 256u < end));
    }
}
