// A workgroup counts the boxes of its block that lie in each line, and writes that to `offsets`.
//
// It counts only where boxes begin and end, so a huge one costs no more than a small one.

var<workgroup> begun: array<atomic<u32>, 256>;
var<workgroup> ended: array<atomic<u32>, 257>;

// Every thread calls it.
fn write_counts(thread: Thread, block: u32, boxes: vec4u) {
    let line = scan_rank(thread);
    atomicStore(&begun[line], 0u);
    atomicStore(&ended[line], 0u);
    workgroupBarrier();
    @unroll for (var i = 0u; i < 4u; i++) {
        let lines = lines_of(boxes[i]);
        atomicAdd(&begun[lines.x], 1u);
        atomicAdd(&ended[lines.y], 1u);
    }
    workgroupBarrier();
    let change = atomicLoad(&begun[line]) - atomicLoad(&ended[line]);
    let count = scan_exclusive(thread, change).prefix + change;
    if line < params.lines {
        offsets[line * params.stride + block] = count;
    }
}
