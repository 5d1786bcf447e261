// One thread reads a pair from `followers`: a welded vertex, and the first vertex of its group, the
// leader. It copies the leader's `COMPONENTS` floats in `results` to that vertex.

fn main(thread: Thread) {
    if thread.index >= thread.count {
        return;
    }
    // `x` is the follower's first float, and `y` its leader's.
    let at = params.results_layout.x + followers[thread.index] * params.results_layout.y;
    @unroll for (var i = 0u; i < COMPONENTS; i++) {
        results[at.x + i] = results[at.y + i];
    }
}
