// Brings one tile back from the scratch, after an odd number of passes.
fn main(thread: Thread, group: Workgroup) {
    @unroll for (var row = 0u; row < KEYS; row++) {
        let index = group.index * TILE + row * RADIX + thread.local_index;
        if index < group.items {
            keys_out[index] = keys_in[index];
            store_value(index, load_value(index));
        }
    }
}
