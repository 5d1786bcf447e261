// The compaction's key function: it reads one of `depths`, and returns a key of `params.bits` bits, or
// all ones for a depth that is not positive and finite.
//
// The bits of a positive float rise with its value, so a key keeps the same relative precision at
// every distance. Shorter keys spend six bits on the exponent, for depths from 2^-24 to 2^40.

const MANTISSA_BITS = 23u;
const EXPONENT_BIAS = 127u;
// The bits of 2^-24 and of infinity.
const NEAREST = (EXPONENT_BIAS - 24u) << MANTISSA_BITS;
const INFINITY = 255u << MANTISSA_BITS;
const RANGE_BITS = MANTISSA_BITS + 6u;

fn key(index: u32) -> u32 {
    let bits = bitcast<u32>(depths_load_depth(index));
    let ranged = min(max(bits, NEAREST) - NEAREST, (1u << RANGE_BITS) - 1u);
    let short = ranged >> (RANGE_BITS - min(params.bits, RANGE_BITS));
    return select(0xffffffffu, select(short, bits, params.bits == 32u), bits - 1u < INFINITY - 1u);
}
