// Adds up `amount_` over each span.
fn main(thread: Thread, group: Workgroup) {
    let span = span_(group, group.index);
    var sum = 0u;
    for (var start = span.start; start < span.end; start += TILE_) {
        @unroll for (var row = 0u; row < ITEMS_; row++) {
            // Repeating the last item in place of a branch keeps all the loads in flight at once.
            let index = start + row * 256u + thread.local_index;
            sum += select(0u, amount_(min(index, span.end - 1u)), index < span.end);
        }
    }
    let total = scan__exclusive(thread, sum).total;
    if thread.local_index == 0u {
        sums_[group.index] = total;
    }
}
