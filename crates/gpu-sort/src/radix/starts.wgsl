// A workgroup scans one pass's global histogram in `totals`, and writes each digit's first output index
// to `starts`, or `UNUSED_DIGIT` if no key has it. It zeroes `totals` for the next sort.
fn main(thread: Thread, group: Workgroup) {
    let index = group.index * WG_SIZE_ + scan_rank(thread);
    let total = totals[index];
    starts[index] = select(scan_exclusive(thread, total).prefix, UNUSED_DIGIT, total == 0u);
    totals[index] = 0u;
}
