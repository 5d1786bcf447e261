// Provides `search_` for `look_back.wgsl`, where each thread has its own channel. The thread walks back
// to an inclusive prefix, or gives up after `MAX_SPINS_` waits. It loads `REACH_` statuses at a time,
// since many more tiles start during the latency of one load.
fn search_(start: Search_, channel: u32) -> Search_ {
    var found = Search_(start.remaining, start.sum, true);
    var waits = 0u;
    while found.remaining > 0u && waits < MAX_SPINS_ {
        var states: array<u32, REACH_>;
        @unroll for (var i = 0u; i < REACH_; i++) {
            states[i] = load_status_(status_index_(max(found.remaining, i + 1u) - (i + 1u), channel));
        }
        var ready = true;
        @unroll for (var i = 0u; i < REACH_; i++) {
            ready = ready && found.remaining > 0u && (states[i] & PARITY_) == parity_();
            if ready {
                found.sum += states[i] % INCLUSIVE_;
                found.remaining = select(found.remaining - 1u, 0u, (states[i] & INCLUSIVE_) != 0u);
            }
        }
        waits += u32(!ready);
    }
    return found;
}
