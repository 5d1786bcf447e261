// Provides `mark_` for `compact.wgsl`: fills the bits of `kept_[row]` from a ballot.
fn mark_(row: u32, tid: u32, is_kept: bool) {
    let votes = ballot_(is_kept);
    if subgroup.lane % 32u == 0u {
        // Only narrow subgroups share a word. The others use a store, which is several times cheaper.
        if subgroup.size >= 32u {
            atomicStore(&kept_[row][tid / 32u], votes);
        } else {
            atomicOr(&kept_[row][tid / 32u], votes << (tid % 32u));
        }
    }
}
