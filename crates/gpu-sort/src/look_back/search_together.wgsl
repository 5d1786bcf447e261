// Provides `search_` for `look_back.wgsl`, where there are few channels. A channel's threads each read
// one of the previous `REACH_` tiles, in parallel. All threads must call it.

// Where each channel's search stops: twice the distance to the nearest late or inclusive tile, plus one
// if it is inclusive, and so part of the sum.
var<workgroup> stops_: array<atomic<u32>, CHANNELS_>;
var<workgroup> sums_: array<atomic<u32>, CHANNELS_>;

fn search_(start: Search_, tid: u32) -> Search_ {
    let channel = tid % CHANNELS_;
    let distance = tid / CHANNELS_;
    let reach = min(start.remaining, REACH_);
    if distance == 0u {
        atomicStore(&stops_[channel], 2u * reach);
        atomicStore(&sums_[channel], 0u);
    }
    workgroupBarrier();

    var state = 0u;
    if distance < reach {
        var ready = false;
        for (var waits = 0u; !ready && waits < MAX_SPINS_; waits++) {
            state = load_status_(status_index_(start.remaining - 1u - distance, channel));
            ready = (state & PARITY_) == parity_();
        }
        if !ready || (state & INCLUSIVE_) != 0u {
            atomicMin(&stops_[channel], 2u * distance + u32(ready));
        }
    }
    workgroupBarrier();

    let stop = atomicLoad(&stops_[channel]);
    if 2u * distance < stop {
        atomicAdd(&sums_[channel], state % INCLUSIVE_);
    }
    workgroupBarrier();

    let remaining = select(start.remaining - stop / 2u, 0u, stop % 2u == 1u);
    return Search_(remaining, start.sum + atomicLoad(&sums_[channel]), stop < 2u * reach);
}
