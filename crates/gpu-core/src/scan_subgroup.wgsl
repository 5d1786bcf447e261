// Each subgroup scans its own values, then adds up the totals of the subgroups before it.
//
// `subgroupAdd` could do the second step, but NVIDIA's driver 580 miscompiles it in a shader that
// calls it several times, and returns all ones.

// A subgroup has at least 4 lanes.
var<workgroup> SLOT_totals: array<u32, 64>;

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

    // From 32 lanes up there are no more than eight subgroups.
    @unroll for (var other = 0u; other < 8u; other++) {
        scan = SLOT_add_total(scan, other);
    }
    for (var other = 8u; other < subgroup.count; other++) {
        scan = SLOT_add_total(scan, other);
    }
    workgroupBarrier();
    return scan;
}
