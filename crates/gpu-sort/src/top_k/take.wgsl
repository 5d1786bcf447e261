// A thread copies one of the first k sorted `candidate_keys` and `candidate_indices` to `top_keys` and
// `top_indices`. Thread 0 also writes `top_count`: the smaller of k and `candidate_count`.
fn main(thread: Thread) {
    let count = min(candidate_count[0], params.k);
    if thread.index < count {
        top_keys[thread.index] = candidate_keys[thread.index];
        top_indices[thread.index] = candidate_indices[thread.index];
    }
    if thread.index == 0u {
        top_count[0] = count;
    }
}
