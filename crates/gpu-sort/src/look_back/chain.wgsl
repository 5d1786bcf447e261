// What the prefix sum and compaction share: a workgroup takes one tile of `ITEMS_` items a thread, in
// a single dispatch.
//
// No dispatch zeroes the tiles' status beforehand. There are two copies of it, and each scan uses one
// while it zeroes the other. Only the GPU knows whose turn it is, since an encoder may be dropped.
//
// `status_` has a row of `STRIDE_` words for each tile, which holds its channels in both copies. Before
// those comes a header with the tickets and these words:

// How many workgroups of this scan have joined it, and in the top bit the copy that it uses.
const ARRIVALS_ = 1u;
const COPY_BIT_ = 1u << 31u;
// For each copy, how many tiles used it last. They lie a cache line or more from the busy `ARRIVALS_`.
const USED_TILES_ = HEADER_ROWS_ / 2u * STRIDE_;

// The first tiles, up to this many, share the zeroing.
const ZEROING_TILES_ = 256u;

const TILE_ = WG_SIZE_ * ITEMS_;

var<workgroup> copy_: u32;
var<workgroup> stale_tiles_: u32;

fn tiles_(group: Workgroup) -> u32 {
    return (group.items + TILE_ - 1u) / TILE_;
}

// Finds out which copy to use. A barrier must follow before `publish_`. This waits for memory, so it
// is best called once the tile's own loads are under way.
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

// What `look_back.wgsl` asks for.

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
