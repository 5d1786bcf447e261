// Onesweep's upfront histogram. A workgroup strides over chunks of `keys_in`, and adds the digit counts
// for every pass to `totals`. It also resets its share of `status`, the look-back's state.
//
// An odd number of passes would end in the scratch. In that case this kernel also copies `keys_in` and
// `values_in` to `keys_out` and `values_out`, and the passes start from the scratch.

const CHUNK = COUNTED_ROWS * RADIX;
// The position of `PARITY_` in a status of `look_back.wgsl`.
const PARITY_SHIFT = 31u;

var<workgroup> counts: array<array<atomic<u32>, RADIX>, MAX_PASSES>;

fn count_full_chunk(first: u32) {
    var held: array<Key, COUNTED_ROWS>;
    @unroll for (var row = 0u; row < COUNTED_ROWS; row++) {
        held[row] = keys_in[first + row * RADIX];
    }
    if params.copy_values != 0u {
        var values: array<u32, COUNTED_ROWS>;
        @unroll for (var row = 0u; row < COUNTED_ROWS; row++) {
            values[row] = load_value(first + row * RADIX);
        }
        @unroll for (var row = 0u; row < COUNTED_ROWS; row++) {
            store_value(first + row * RADIX, values[row]);
        }
    }
    if params.copy_keys != 0u {
        @unroll for (var row = 0u; row < COUNTED_ROWS; row++) {
            keys_out[first + row * RADIX] = held[row];
        }
    }
    @unroll for (var stage = 0u; stage < MAX_PASSES; stage++) {
        if stage < params.passes {
            @unroll for (var row = 0u; row < COUNTED_ROWS; row++) {
                atomicAdd(&counts[stage][digit_of(held[row], params.digits[stage])], 1u);
            }
        }
    }
}

fn count_partial_chunk(first: u32, end: u32) {
    for (var index = first; index < end; index += RADIX) {
        let key = keys_in[index];
        if params.copy_values != 0u {
            store_value(index, load_value(index));
        }
        if params.copy_keys != 0u {
            keys_out[index] = key;
        }
        @unroll for (var stage = 0u; stage < MAX_PASSES; stage++) {
            if stage < params.passes {
                atomicAdd(&counts[stage][digit_of(key, params.digits[stage])], 1u);
            }
        }
    }
}

fn main(thread: Thread, group: Workgroup) {
    let tid = thread.local_index;
    let tiles = tiles_for(group.items);
    let groups = select(0u, (tiles + GROUP - 1u) / GROUP, has_groups(tiles));
    for (var row = group.index; row <= tiles + groups * MAX_PASSES; row += group.count) {
        // Every status starts as not ready. Odd passes publish parity 0, so their groups start at 1.
        status[row * RADIX + tid] = u32(row > tiles && (row - tiles) % 2u == 0u) << PARITY_SHIFT;
    }
    let chunks = (group.items + CHUNK - 1u) / CHUNK;
    if group.index >= chunks {
        return;
    }
    @unroll for (var stage = 0u; stage < MAX_PASSES; stage++) {
        atomicStore(&counts[stage][tid], 0u);
    }
    workgroupBarrier();

    // Chunks go from last to first, so that the first pass finds its first keys still in the cache.
    for (var step = group.index; step < chunks; step += group.count) {
        let start = (chunks - 1u - step) * CHUNK;
        if start + CHUNK <= group.items {
            count_full_chunk(start + tid);
        } else {
            count_partial_chunk(start + tid, group.items);
        }
    }
    workgroupBarrier();

    @unroll for (var stage = 0u; stage < MAX_PASSES; stage++) {
        let count = atomicLoad(&counts[stage][tid]);
        if count != 0u {
            atomicAdd(&totals[stage * RADIX + tid], count);
        }
    }
}
