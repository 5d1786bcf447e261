// Provides `keys_below`: for each of four `wanted` keys, how many of the first `count` of `keys`
// are less than it (a lower bound). Expects `keys`, sorted. The four binary searches take the same
// number of steps, so their loads are in flight together.
fn keys_below(wanted: vec4u, count: u32) -> vec4u {
    var below = vec4u();
    for (var remaining = count; remaining > 0u; remaining /= 2u) {
        let stride = (remaining + 1u) / 2u;
        let at = below + stride - 1u;
        let found = vec4u(keys[at.x], keys[at.y], keys[at.z], keys[at.w]);
        below += select(vec4u(), vec4u(stride), found < wanted);
    }
    return below;
}
