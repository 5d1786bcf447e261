fn mark_(row: u32, tid: u32, is_kept: bool) {
    if is_kept {
        atomicOr(&kept_[row][tid / 32u], 1u << (tid % 32u));
    }
}
