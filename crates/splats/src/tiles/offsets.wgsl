// One workgroup turns the blocks' counts into offsets, with the total after the last.
//
// Enough screen-filling splats would wrap a 32-bit sum around. A second sum, of the high halves
// alone, shows where that is about to happen, and offsets stay at `FULL` from there on.

const FULL = 0x80000000u;
const RUN = 8u;

fn main(thread: Thread) {
    var sum = 0u;
    var high_sum = 0u;
    for (var chunk = 0u; chunk <= params.blocks; chunk += 256u * RUN) {
        let first = chunk + scan_rank(thread) * RUN;
        var counts: array<u32, RUN>;
        var own = 0u;
        @unroll for (var i = 0u; i < RUN; i++) {
            counts[i] = select(0u, offsets[min(first + i, params.blocks)], first + i < params.blocks);
            own += counts[i];
        }
        let exact = scan_exclusive(thread, own);
        let high = scan_exclusive(thread, own >> 16u);
        var offset = select(min(sum + exact.prefix, FULL), FULL, high_sum + high.prefix >= (FULL >> 16u));
        @unroll for (var i = 0u; i < RUN; i++) {
            if first + i <= params.blocks {
                offsets[first + i] = offset;
            }
            if first + i == params.blocks {
                needed[0] = offset;
            }
            offset = min(offset + counts[i], FULL);
        }
        sum += exact.total;
        high_sum = min(high_sum + high.total, FULL);
    }
}
