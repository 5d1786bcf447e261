// A workgroup sums one tile of `input` and publishes the aggregate in `status_`, ahead of an in-place
// scan. That scan then never recounts a tile, which another workgroup could be overwriting.
fn main(thread: Thread, group: Workgroup) {
    if group.index >= tiles_(group) {
        return;
    }
    // `select_copy_` would switch copies, and the scan that follows must use this same one.
    if thread.local_index == 0u {
        copy_ = atomicLoad(&status_[ARRIVALS_]) / COPY_BIT_;
    }
    let sum = recount_(thread, group, group.index);
    publish_(group.index, scan__rank(thread), sum);
}
