// One thread copies one index from `old_indices` to `indices`, less the number of vertices that
// were removed before its garment.

fn main(thread: Thread) {
    if thread.index >= thread.count { return; }
    indices[params.first + thread.index] = old_indices[params.old_first + thread.index] - params.removed_vertices;
}
