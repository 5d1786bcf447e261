// One workgroup for each pass turns the totals of its digits into the places where they start. It
// leaves the totals zero for the next sort.
fn main(thread: Thread, group: Workgroup) {
    let index = group.index * WG_SIZE_ + scan_rank(thread);
    starts[index] = scan_exclusive(thread, totals[index]).prefix;
    totals[index] = 0u;
}
