// A thread strides over the runs, and writes each one's length from the offsets. The first thread also
// writes the last offset, which no other reads.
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
