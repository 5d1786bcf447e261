// Provides the order of top-k's radix selection, and expects `order.wgsl`. An item's rank is its
// ordered key and then its index, so no two are equal. Each level decides one more digit of the k-th
// rank.

fn rank_of(key: u32, index: u32) -> vec2u {
    return vec2u(ordered(key), index);
}
