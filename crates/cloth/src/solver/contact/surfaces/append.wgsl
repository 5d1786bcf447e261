// Provides `append`, which adds a pair to the list that `pair.wgsl` describes. Expects `pairs` and
// `overflows` as atomic words.

const PAIR_WORDS = 8u;

fn append(pair: Pair) {
    let slot = atomicAdd(&pairs[0], 1u) + 1u;
    let capacity = arrayLength(&pairs) / PAIR_WORDS;
    if slot >= capacity {
        if slot == capacity { atomicAdd(&overflows[0], 1u); }
        // The increment is undone, so that the count cannot wrap round.
        if slot > capacity { atomicSub(&pairs[0], 1u); }
        return;
    }
    let words = array(
        pair.particles.x, pair.particles.y, pair.particles.z, pair.particles.w,
        pair.garments.x | (pair.kind << KIND_SHIFT), pair.garments.y,
        pack2x16snorm(pair.normal.xy), pack2x16snorm(vec2f(pair.normal.z, pair.scale)),
    );
    @unroll for (var k = 0u; k < PAIR_WORDS; k++) { atomicStore(&pairs[PAIR_WORDS * slot + k], words[k]); }
}
