// Provides `SLOT_rank` and `SLOT_exclusive`, a prefix sum over a workgroup of 256 threads, with subgroup
// operations. It expects `Thread`, `Scan` and the variable `subgroup` to be declared.
//
// Each subgroup scans its own values, then adds up the totals of the subgroups before it.
//
// `subgroupAdd` could do the second step, but NVIDIA's driver 580 miscompiles it in a shader that
// calls it several times, and returns all ones.

// The total of each subgroup. One has at least 4 lanes, so there are at most 64.
var<workgroup> SLOT_totals: array<u32, 64>;

// With 32 lanes or more there are at most this many subgroups, so the rolled loop below does not run.
const SLOT_UNROLLED_ = 8u;

fn SLOT_rank(thread: Thread) -> u32 {
    return subgroup.index * subgroup.size + subgroup.lane;
}

fn SLOT_add_total(scan: Scan, other: u32) -> Scan {
    let total = select(0u, SLOT_totals[other], other < subgroup.count);
    return Scan(scan.prefix + select(0u, total, other < subgroup.index), scan.total + total);
}

fn SLOT_exclusive(thread: Thread, value: u32) -> Scan {
    var scan = Scan(subgroupExclusiveAdd(value), 0u);
    if subgroup.lane == subgroup.size - 1u {
        SLOT_totals[subgroup.index] = scan.prefix + value;
    }
    workgroupBarrier();

    @unroll for (var other = 0u; other < SLOT_UNROLLED_; other++) {
        scan = SLOT_add_total(scan, other);
    }
    for (var other = SLOT_UNROLLED_; other < subgroup.count; other++) {
        scan = SLOT_add_total(scan, other);
    }
    workgroupBarrier();
    return scan;
}
