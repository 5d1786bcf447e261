// A workgroup scans one pass's global histogram in `totals`, and writes each digit's first output index
// to `starts`. It zeroes `totals` for the next sort.
fn main(thread: Thread, group: Workgroup) {
    let index = group.index * WG_SIZE_ + scan_rank(thread);
    starts[index] = scan_exclusive(thread, totals[index]).prefix;
    totals[index] = 0u;
}
