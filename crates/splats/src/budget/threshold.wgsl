// One workgroup finds the lowest priority bin at which the frame's splat count is within
// `params.budget`.
//
// Reads `histogram`, whose sum from the top bin down to any bin is the count at that threshold.
// Each thread sums BINS_PER_THREAD bins, and a scan joins the sums. Thread 0 writes `threshold`.

// How many bins at the bottom are ruled out, because the count has passed twice the budget.
var<workgroup> ruled_out_bins: atomic<u32>;
// How many bins at the top the frame can take.
var<workgroup> taken_bins: atomic<u32>;

fn main(thread: Thread) {
    let first = scan_rank(thread) * BINS_PER_THREAD;
    var counts: array<u32, BINS_PER_THREAD>;
    var sum = 0u;
    @unroll
    for (var step = 0u; step < BINS_PER_THREAD; step++) {
        sum += histogram[u32(BINS) - 1u - first - step];
        counts[step] = sum;
    }
    let before = scan_exclusive(thread, sum).prefix;

    // The count is not monotonic: it falls as coarse levels fade out, though never by half. So no
    // bin below the first at twice the budget can fit, even if the u32 sum wraps there and seems
    // to.
    var stop = 0u;
    @unroll
    for (var step = 0u; step < BINS_PER_THREAD; step++) {
        let is_far_over = (before + counts[step]) / 2u > params.budget;
        stop = max(stop, select(0u, u32(BINS) - first - step, is_far_over));
    }
    atomicMax(&ruled_out_bins, stop);
    workgroupBarrier();

    let end = u32(BINS) - atomicLoad(&ruled_out_bins);
    var taken = 0u;
    @unroll
    for (var step = 0u; step < BINS_PER_THREAD; step++) {
        let fits = before + counts[step] <= params.budget && first + step < end;
        taken = select(taken, first + step + 1u, fits);
    }
    atomicMax(&taken_bins, taken);
    workgroupBarrier();
    if thread.local_index == 0u {
        threshold[0] = BINS - i32(atomicLoad(&taken_bins));
    }
}
