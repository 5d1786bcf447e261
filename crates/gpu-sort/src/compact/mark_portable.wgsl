// Provides `mark_` for `compact.wgsl`: sets this thread's bit of `kept_[row]` if its item is kept.
fn mark_(row: u32, tid: u32, is_kept: bool) {
    if is_kept {
        atomicOr(&kept_[row][tid / 32u], 1u << (tid % 32u));
    }
}
