// Copies the result of each welded group's first vertex to the others.

fn main(thread: Thread) {
    if thread.index >= thread.count {
        return;
    }
    // The follower, then its leader.
    let at = params.results_layout.x + followers[thread.index] * params.results_layout.y;
    @unroll for (var i = 0u; i < COMPONENTS; i++) {
        results[at.x + i] = results[at.y + i];
    }
}
