// Provides a tile's sum in the look-back's format, and `recount_`. It expects `amount(index)`, which
// reads the input.

// A channel adds modulo 2^30, so a 32-bit sum takes two. Channel 0 has the high 30 bits, which may wrap
// around. Channel 1 has the low two bits, and there are too few tiles for their sum to overflow.
fn channel_of(sum: u32, tid: u32) -> u32 {
    return select(sum / 4u, sum % 4u, tid % 2u == 1u);
}

fn sum_before_tile() -> u32 {
    return atomicLoad(&prefix_[0]) * 4u + atomicLoad(&prefix_[1]);
}

// Repeating the last item in place of a branch keeps all the loads in flight at once.
fn amount_or_zero(index: u32, end: u32) -> u32 {
    return select(0u, amount(min(index, end - 1u)), index < end);
}

fn sum_tile(thread: Thread, group: Workgroup, tile: u32) -> u32 {
    var sum = 0u;
    @unroll for (var row = 0u; row < ITEMS_; row++) {
        sum += amount_or_zero(tile * TILE_ + row * WG_SIZE_ + thread.local_index, group.items);
    }
    return scan__exclusive(thread, sum).total;
}

fn recount_(thread: Thread, group: Workgroup, tile: u32) -> u32 {
    return channel_of(sum_tile(thread, group, tile), scan__rank(thread));
}
