// Each subgroup scans its own values, then adds up the totals of the subgroups before it.

// A subgroup has at least 4 lanes.
var<workgroup> SLOT_totals: array<u32, 64>;

fn SLOT_rank(thread: Thread) -> u32 {
    return subgroup.index * subgroup.size + subgroup.lane;
}

fn SLOT_exclusive(thread: Thread, value: u32) -> Scan {
    let exclusive = subgroupExclusiveAdd(value);
    if subgroup.lane == subgroup.size - 1u {
        SLOT_totals[subgroup.index] = exclusive + value;
    }
    workgroupBarrier();

    // One round covers every total from 16 lanes up; narrower subgroups take the loop as well.
    var total = select(0u, SLOT_totals[subgroup.lane % 64u], subgroup.lane < subgroup.count);
    var before = select(0u, total, subgroup.lane < subgroup.index);
    for (var other = subgroup.lane + subgroup.size; other < subgroup.count; other += subgroup.size) {
        total += SLOT_totals[other];
        before += select(0u, SLOT_totals[other], other < subgroup.index);
    }
    workgroupBarrier();
    return Scan(subgroupAdd(before) + exclusive, subgroupAdd(total));
}
