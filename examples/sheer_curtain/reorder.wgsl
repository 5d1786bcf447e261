// One invocation writes one index of `sorted`. It copies it from `indices`, from the triangle that
// `order` puts at that place.

fn main(thread: Thread) {
    if thread.index < thread.count {
        sorted[thread.index] = indices[3u * order[thread.index / 3u] + thread.index % 3u];
    }
}
