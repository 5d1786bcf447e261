// The state of a single-pass chained scan, for the prefix sum and compaction. A workgroup takes one
// tile of `ITEMS_` items a thread, and calls `select_copy_` before its look-back and
// `clear_other_copy_` after.
//
// The status is double-buffered, which saves a dispatch to clear it: each scan uses one copy and zeroes
// the other. The GPU tracks which is current, since the CPU cannot know whether an encoder was
// submitted.
//
// `status_` has a row of `STRIDE_` words for each tile, which holds its channels in both copies. Before
// those comes a header with the tickets and these words:

// How many workgroups of this scan have called `select_copy_`. The top bit is the current copy.
const ARRIVALS_ = 1u;
const COPY_BIT_ = 1u << 31u;
// Two words: how many tiles last used each copy. They lie a cache line or more from the contended
// `ARRIVALS_`.
const USED_TILES_ = HEADER_ROWS_ / 2u * STRIDE_;

// The first tiles, up to this many, share the zeroing.
const ZEROING_TILES_ = 256u;

const TILE_ = WG_SIZE_ * ITEMS_;

var<workgroup> copy_: u32;
var<workgroup> stale_tiles_: u32;

fn tiles_(group: Workgroup) -> u32 {
    return (group.items + TILE_ - 1u) / TILE_;
}

// Sets `copy_` and `stale_tiles_`. The last workgroup to arrive switches copies for the next scan. A
// barrier must follow before `publish_`. Call it after issuing the tile's loads, to overlap the
// latency.
fn select_copy_(thread: Thread, tile: u32, tiles: u32) {
    if thread.local_index == 0u {
        var used = vec2u();
        if tile < ZEROING_TILES_ {
            used = vec2u(atomicLoad(&status_[USED_TILES_]), atomicLoad(&status_[USED_TILES_ + 1u]));
        }
        let arrivals = atomicAdd(&status_[ARRIVALS_], 1u);
        if arrivals % COPY_BIT_ == tiles - 1u {
            atomicStore(&status_[ARRIVALS_], ~arrivals & COPY_BIT_);
        }
        copy_ = arrivals / COPY_BIT_;
        stale_tiles_ = select(used.x, used.y, arrivals < COPY_BIT_);
    }
}

// Does this tile's share of zeroing the other copy.
fn clear_other_copy_(thread: Thread, tile: u32, tiles: u32) {
    let step = min(tiles, ZEROING_TILES_) * WG_SIZE_;
    for (var stale = tile * WG_SIZE_ + thread.local_index; stale < stale_tiles_; stale += step) {
        @unroll for (var channel = 0u; channel < CHANNELS_; channel++) {
            atomicStore(&status_[index_in_copy_(1u - copy_, stale, channel)], 0u);
        }
    }
    if tile == 0u && thread.local_index == 0u {
        atomicStore(&status_[USED_TILES_ + copy_], tiles);
    }
}

fn index_in_copy_(copy: u32, tile: u32, channel: u32) -> u32 {
    return (HEADER_ROWS_ + tile) * STRIDE_ + copy * CHANNELS_ + channel;
}

// The functions that `look_back.wgsl` expects.

fn status_index_(tile: u32, channel: u32) -> u32 {
    return index_in_copy_(copy_, tile, channel);
}

fn stage_() -> u32 {
    return 0u;
}

fn channels_() -> u32 {
    return CHANNELS_;
}

fn first_search_(group: Workgroup, tile: u32, channel: u32) -> Search_ {
    return Search_(tile, 0u, false);
}
