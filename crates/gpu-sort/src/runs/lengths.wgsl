// A thread strides over the `run_count` runs, and writes their `lengths` from `offsets`. Thread 0 also
// writes the final offset, which no other thread reads.
fn main(thread: Thread, group: Workgroup) {
    let runs = run_count[0];
    for (var run = thread.index; run < runs; run += group.count * WG_SIZE_) {
        var end = group.items;
        if run + 1u < runs {
            end = offsets[run + 1u];
        }
        lengths[run] = end - offsets[run];
    }
    if thread.index == 0u {
        offsets[runs] = group.items;
    }
}
