// One thread reads one triangle's `indices` and `positions`, and writes the box around it, grown by
// `params.margin`, to `boxes`. A triangle with a NaN or an index out of range gets an empty box.

fn main(thread: Thread) {
    if thread.index >= thread.count { return; }
    var low = vec3f(MAX_COORDINATE_);
    var high = vec3f(-MAX_COORDINATE_);
    var invalid = false;
    @unroll for (var corner = 0u; corner < 3u; corner++) {
        let vertex = indices[3u * thread.index + corner];
        let bits = position_bits(vertex);
        invalid |= (vertex >= params.vertex_count) | has_nan_(bits);
        low = min(low, clamp_coordinates_(bits));
        high = max(high, clamp_coordinates_(bits));
    }
    low = select(low - params.margin, vec3f(MAX_COORDINATE_), invalid);
    high = select(high + params.margin, vec3f(-MAX_COORDINATE_), invalid);
    boxes[thread.index] = Aabb(vec4f(low, 0.0), vec4f(high, 0.0));
}
