// Finds the lowest bin at which the frame's count is within the budget. One workgroup does it.
//
// A thread sums a stretch of `histogram`, from the top down. The first writes `threshold`.

// Both count bins from the top. `hopeless` counts them from the bottom, so that it starts at zero.
var<workgroup> hopeless: atomic<u32>;
var<workgroup> affordable: atomic<u32>;

fn main(thread: Thread) {
    let first = scan_rank(thread) * STRETCH;
    var counts: array<u32, STRETCH>;
    var sum = 0u;
    @unroll
    for (var step = 0u; step < STRETCH; step++) {
        sum += histogram[u32(BINS) - 1u - first - step];
        counts[step] = sum;
    }
    let before = scan_exclusive(thread, sum).prefix;

    // The count falls again as coarse levels fade out, but never by half. Far beyond, it may wrap.
    var stop = 0u;
    @unroll
    for (var step = 0u; step < STRETCH; step++) {
        let is_hopeless = (before + counts[step]) / 2u > params.budget;
        stop = max(stop, select(0u, u32(BINS) - first - step, is_hopeless));
    }
    atomicMax(&hopeless, stop);
    workgroupBarrier();

    let end = u32(BINS) - atomicLoad(&hopeless);
    var taken = 0u;
    @unroll
    for (var step = 0u; step < STRETCH; step++) {
        let fits = before + counts[step] <= params.budget && first + step < end;
        taken = select(taken, first + step + 1u, fits);
    }
    atomicMax(&affordable, taken);
    workgroupBarrier();
    if thread.local_index == 0u {
        threshold[0] = BINS - i32(atomicLoad(&affordable));
    }
}
