// One workgroup scans `bins` for the bin that holds the k-th item, and records that digit in
// `selection`. It zeroes `bins` for the next level.

const BINS_PER_THREAD = BINS / WG_SIZE_;

fn main(thread: Thread, group: Workgroup) {
    let level = params.level;
    var found = Selection(params.possible, 0u, 0u);
    if level.is_first == 0u {
        found = selection[0];
    }
    storageBarrier();

    let first = scan_rank(thread) * BINS_PER_THREAD;
    var counts: array<u32, BINS_PER_THREAD>;
    var sum = 0u;
    @unroll for (var i = 0u; i < BINS_PER_THREAD; i++) {
        counts[i] = bins[first + i];
        bins[first + i] = 0u;
        sum += counts[i];
    }

    // Once the selection is done nothing is counted, so no bin passes this test.
    let wanted = min(params.k, group.items);
    var before = found.before + scan_exclusive(thread, sum).prefix;
    @unroll for (var i = 0u; i < BINS_PER_THREAD; i++) {
        let through = before + counts[i];
        if before < wanted && wanted <= through {
            // Undecided bits of `last` are ones, so this exclusive-or sets them to the digit.
            let cleared = (level.mask ^ (first + i)) << level.shift;
            let last = found.last ^ select(vec2u(cleared, 0u), vec2u(0u, cleared), level.word == 1u);
            selection[0] = Selection(last, before, u32(through <= params.room));
        }
        before = through;
    }
}
