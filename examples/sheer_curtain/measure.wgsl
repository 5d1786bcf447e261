// One invocation reads a triangle's corners through `indices` and `positions`, and writes to
// `distances` how far its centre is from `params.eye`.

fn corner(at: u32) -> vec3f {
    let first = 3u * indices[at];
    return vec3f(positions[first], positions[first + 1u], positions[first + 2u]);
}

fn main(thread: Thread) {
    if thread.index < thread.count {
        let at = 3u * thread.index;
        let center = (corner(at) + corner(at + 1u) + corner(at + 2u)) / 3.0;
        distances[thread.index] = distance(center, params.eye);
    }
}
