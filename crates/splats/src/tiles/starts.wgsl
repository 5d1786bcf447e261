// Finds where each bin's list starts among the sorted entries.
//
// The search waits on memory at every step, so it takes few steps, of many probes each.

const PROBES = 7u;

fn main(thread: Thread) {
    let bin = thread.index;
    if bin >= thread.count {
        return;
    }
    var low = 0u;
    var high = min(needed[0], params.capacity);
    while low < high {
        let step = (high - low + PROBES) / (PROBES + 1u);
        var passed = 0u;
        @unroll for (var i = 1u; i < PROBES + 1u; i++) {
            let probe = low + i * step - 1u;
            passed += u32(probe < high) & u32(entry_bins[min(probe, high - 1u)] < bin);
        }
        low += passed * step;
        high = min(high, low + step - u32(passed < PROBES));
    }
    starts[bin] = low;
}
