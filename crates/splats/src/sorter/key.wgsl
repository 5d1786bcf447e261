// Turns a depth into a key of `params.bits` bits.
//
// The bits of a positive float rise with its value, so a key keeps the same relative precision at
// every distance. Shorter keys spend six bits on the exponent, for depths from 2^-24 to 2^40.

const NEAREST = 103u << 23u;
const RANGE_BITS = 29u;
const INFINITY = 255u << 23u;

fn key(index: u32) -> u32 {
    let bits = bitcast<u32>(depths_load_depth(index));
    let ranged = min(max(bits, NEAREST) - NEAREST, (1u << RANGE_BITS) - 1u);
    let short = ranged >> (RANGE_BITS - min(params.bits, RANGE_BITS));
    return select(0xffffffffu, select(short, bits, params.bits == 32u), bits - 1u < INFINITY - 1u);
}
