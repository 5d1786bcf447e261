// A workgroup takes one line of `offsets`, and replaces its blocks' counts by their exclusive prefix sum,
// with the total after the last. It reads the number of blocks from `length`. For the two lines that
// `count_rows.wgsl` adds, it also writes to `totals` the entries needed, and how many blocks fit.
//
// Enough screen-filling splats would wrap those lines' sums around. A second sum, of the high halves
// alone, shows where that is about to happen, and offsets stay at `FULL` from there on.

const FULL = 0x80000000u;
// The vectors of four counts that a thread takes at a time.
const RUN = 2u;

fn main(thread: Thread, group: Workgroup) {
    let blocks = (length[params.word] + params.per_block - 1u) / params.per_block;
    let line = group.index * params.stride / 4u;
    let is_extra = group.index >= params.lines;
    // 0 for the entries in bins, and 1 for those in rows.
    let kind = u32(group.index > params.lines);
    var sum = 0u;
    var high_sum = 0u;
    var fitting = 0u;
    for (var chunk = 0u; 4u * chunk <= blocks; chunk += 256u * RUN) {
        let first = chunk + scan_rank(thread) * RUN;
        var counts: array<vec4u, RUN>;
        var own = 0u;
        @unroll for (var i = 0u; i < RUN; i++) {
            let is_block = 4u * (first + i) + vec4u(0u, 1u, 2u, 3u) < vec4u(blocks);
            counts[i] = select(vec4u(), offsets[line + min(first + i, blocks / 4u)], is_block);
            own += dot(counts[i], vec4u(1u));
        }
        let exact = scan_exclusive(thread, own);
        var offset = min(sum + exact.prefix, FULL);
        sum += exact.total;
        if is_extra {
            let high = scan_exclusive(thread, own >> 16u);
            offset = select(offset, FULL, high_sum + high.prefix >= (FULL >> 16u));
            high_sum = min(high_sum + high.total, FULL);
        }
        @unroll for (var i = 0u; i < RUN; i++) {
            var starts: vec4u;
            @unroll for (var j = 0u; j < 4u; j++) {
                starts[j] = offset;
                offset = min(offset + counts[i][j], FULL);
                fitting += u32(offset <= params.room[kind]);
            }
            if first + i <= blocks / 4u {
                offsets[line + first + i] = starts;
            }
        }
    }
    if is_extra {
        let fitting_blocks = scan_exclusive(thread, fitting).total;
        if thread.local_index == 0u {
            let needed = select(min(sum, FULL), FULL, high_sum >= (FULL >> 16u));
            totals[NEEDED + kind] = needed;
            totals[MOST_NEEDED + kind] = max(totals[MOST_NEEDED + kind], needed);
            totals[FITTING_BLOCKS + kind] = min(max(fitting_blocks, 1u), blocks);
            if kind == 0u {
                totals[PIECES] = 0u;
            }
        }
    }
}
