// The entry point of the kernels that process `pairs`. One thread unpacks every `thread.count`-th
// pair, and calls `visit(pair)`, which the including shader provides.

fn main(thread: Thread) {
    if thread.index >= thread.count { return; }
    let count = min(pairs[0][0].x, arrayLength(&pairs) - 1u);
    for (var slot = thread.index + 1u; slot <= count; slot += thread.count) {
        let words = pairs[slot][1];
        let z_and_scale = unpack2x16snorm(words.w);
        let owners = vec2u(words.x % (1u << KIND_SHIFT), words.y);
        visit(Pair(words.x >> KIND_SHIFT, pairs[slot][0], owners, vec3f(unpack2x16snorm(words.z), z_and_scale.x), z_and_scale.y));
    }
}
