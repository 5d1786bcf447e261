// Counts the digits of every pass in one read of the keys, and resets the tiles' status.

var<workgroup> counts: array<atomic<u32>, MAX_PASSES * RADIX>;

fn main(thread: Thread, group: Workgroup) {
    let rank = thread.local_index;
    @unroll for (var place = 0u; place < MAX_PASSES; place++) {
        atomicStore(&counts[place * RADIX + rank], 0u);
    }
    workgroupBarrier();

    for (var tile = group.index; tile * TILE < group.items; tile += group.count) {
        status[tile * RADIX + rank] = 0u;
        let first = tile * TILE + rank;
        var held: array<u32, KEYS>;
        @unroll for (var row = 0u; row < KEYS; row++) {
            held[row] = keys[min(first + row * RADIX, group.items - 1u)];
        }
        @unroll for (var place = 0u; place < MAX_PASSES; place++) {
            if place < params.passes {
                @unroll for (var row = 0u; row < KEYS; row++) {
                    if first + row * RADIX < group.items {
                        atomicAdd(&counts[place * RADIX + digit_of(held[row], params.digits[place])], 1u);
                    }
                }
            }
        }
    }
    workgroupBarrier();

    @unroll for (var place = 0u; place < MAX_PASSES; place++) {
        let count = atomicLoad(&counts[place * RADIX + rank]);
        if count != 0u {
            atomicAdd(&totals[place * RADIX + rank], count);
        }
    }
}
