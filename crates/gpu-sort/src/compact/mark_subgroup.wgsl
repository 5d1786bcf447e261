fn mark_(row: u32, tid: u32, is_kept: bool) {
    let votes = ballot_(is_kept);
    if subgroup.lane % 32u == 0u {
        // Only narrow subgroups share a word, and a store is several times cheaper.
        if subgroup.size >= 32u {
            atomicStore(&kept_[row][tid / 32u], votes);
        } else {
            atomicOr(&kept_[row][tid / 32u], votes << (tid % 32u));
        }
    }
}
