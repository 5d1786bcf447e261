// Counts the digits of every pass in one read of the keys, and resets the tiles' status.

var<workgroup> counts: array<array<atomic<u32>, RADIX>, MAX_PASSES>;

fn count_whole_tile(first: u32) {
    var held: array<u32, KEYS>;
    @unroll for (var row = 0u; row < KEYS; row++) {
        held[row] = keys[first + row * RADIX];
    }
    @unroll for (var stage = 0u; stage < MAX_PASSES; stage++) {
        if stage < params.passes {
            @unroll for (var row = 0u; row < KEYS; row++) {
                atomicAdd(&counts[stage][digit_of(held[row], params.digits[stage])], 1u);
            }
        }
    }
}

fn count_last_tile(first: u32, end: u32) {
    for (var index = first; index < end; index += RADIX) {
        let key = keys[index];
        @unroll for (var stage = 0u; stage < MAX_PASSES; stage++) {
            if stage < params.passes {
                atomicAdd(&counts[stage][digit_of(key, params.digits[stage])], 1u);
            }
        }
    }
}

fn main(thread: Thread, group: Workgroup) {
    let rank = thread.local_index;
    @unroll for (var stage = 0u; stage < MAX_PASSES; stage++) {
        atomicStore(&counts[stage][rank], 0u);
    }
    workgroupBarrier();

    for (var tile = group.index; tile * TILE < group.items; tile += group.count) {
        status[tile * RADIX + rank] = 0u;
        if (tile + 1u) * TILE <= group.items {
            count_whole_tile(tile * TILE + rank);
        } else {
            count_last_tile(tile * TILE + rank, group.items);
        }
    }
    workgroupBarrier();

    @unroll for (var stage = 0u; stage < MAX_PASSES; stage++) {
        let count = atomicLoad(&counts[stage][rank]);
        if count != 0u {
            atomicAdd(&totals[stage * RADIX + rank], count);
        }
    }
}
