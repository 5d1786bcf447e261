// Provides `hilbert`: the index of a cell along a 3D Hilbert curve with SIDE cells a side. Expects
// the constant `AXIS_BITS`, which is at most 10.

const SIDE = 1u << AXIS_BITS;

// Moves each of the low ten bits from position `i` to `3 * i`, ready to be interleaved.
fn spread(bits: vec3u) -> vec3u {
    var v = bits;
    v = (v | (v << vec3u(16u))) & vec3u(0x030000ffu);
    v = (v | (v << vec3u(8u))) & vec3u(0x0300f00fu);
    v = (v | (v << vec3u(4u))) & vec3u(0x030c30c3u);
    return (v | (v << vec3u(2u))) & vec3u(0x09249249u);
}

// The method of Skilling, "Programming the Hilbert curve" (2004): from the coarsest bit down, reflect or
// exchange the finer bits into the frame of their octant. The interleaved bits are then a Gray code.
fn hilbert(cell: vec3u) -> u32 {
    var v = cell;
    for (var bit = SIDE / 2u; bit > 1u; bit /= 2u) {
        let finer = bit - 1u;
        @unroll for (var axis = 0u; axis < 3u; axis++) {
            if (v[axis] & bit) != 0u {
                v.x ^= finer;
            } else {
                let different = (v.x ^ v[axis]) & finer;
                v.x ^= different;
                v[axis] ^= different;
            }
        }
    }
    let bits = spread(v);
    var code = (bits.x << 2u) | (bits.y << 1u) | bits.z;
    // Decodes the Gray code, with a prefix XOR over 32 bits.
    @unroll for (var doubling = 0u; doubling < 5u; doubling++) {
        code ^= code >> (1u << doubling);
    }
    return code;
}
