// A thread zeroes one of `bins`. `clear_buffer` would need `COPY_DST` on the caller's buffer.
fn main(thread: Thread) {
    if thread.index < thread.count {
        bins[thread.index] = 0u;
    }
}
