// Provides `look_back_`: the exclusive prefix of a tile's count over all earlier tiles, within one
// dispatch. A tile has one count in each channel: the sort has a channel for each digit, and compaction
// has one in all.
//
// This is the decoupled look-back of Merrill and Garland (2016) with the decoupled fallback of Smith,
// Levien and Owens (2025): a workgroup waits for a bounded time, then counts the late tile itself.
// So workgroups can start in any order, though they are fastest in the order of their tiles.
//
// WGSL's atomics are relaxed, so a status packs everything in one word: a 30-bit count, `INCLUSIVE_` if
// that is the inclusive prefix and not the tile's aggregate, and the parity of the pass that wrote it.
// Every tile writes its status in every pass, so the other parity means "not ready", and nothing is
// cleared between passes.
//
// `status_` starts as zeros, and its first word is the ticket counter that assigns tiles. Thread `tid`
// serves channel `tid % CHANNELS_`. The kernel declares:
//
//   fn status_index_(tile: u32, channel: u32) -> u32
//   fn stage_() -> u32       how many passes have used those words since they were zero
//   fn channels_() -> u32    how many channels are in use
//   fn first_search_(group: Workgroup, tile: u32, channel: u32) -> Search_
//                            where the search starts: at `tile`, unless the kernel has a shortcut
//   fn recount_(thread: Thread, group: Workgroup, tile: u32) -> u32
//                            the count of an earlier tile in this thread's channel; all threads call it
//
// Names end in an underscore, which keeps them apart from those of a user's function.

const PARITY_ = 1u << 31u;
const INCLUSIVE_ = 1u << 30u;

// The result of `look_back_`, for each channel. `recount_` may use it as scratch.
var<workgroup> prefix_: array<atomic<u32>, CHANNELS_>;
// The highest `Search_.remaining` of any thread, doubled, plus one if that tile is late.
var<workgroup> unfinished_: atomic<u32>;
// Broadcasts a word to every thread. Older browsers refuse a uniform load of an atomic.
var<workgroup> broadcast_: u32;

// The progress of one channel's look-back: the tiles below `remaining` are still to be added to `sum`.
struct Search_ {
    remaining: u32,
    sum: u32,
    // Whether the search gave up waiting for tile `remaining - 1`.
    is_late: bool,
}

// Returns this workgroup's tile. Exactly `tiles` workgroups must call it, before any other function of
// this file, and a barrier must follow before `look_back_`.
fn take_tile_(thread: Thread, group: Workgroup, tiles: u32) -> u32 {
    if thread.local_index == 0u {
        atomicStore(&unfinished_, 0u);
        if TICKETS_ {
            broadcast_ = atomicAdd(&status_[0], 1u);
            if broadcast_ == tiles - 1u {
                atomicStore(&status_[0], 0u);
            }
        }
    }
    if TICKETS_ {
        return workgroupUniformLoad(&broadcast_);
    }
    return group.index;
}

fn parity_() -> u32 {
    return select(PARITY_, 0u, stage_() % 2u == 1u);
}

// Publishes this tile's status in channel `tid`: its aggregate, or `INCLUSIVE_` with its inclusive
// prefix.
fn publish_(tile: u32, tid: u32, state: u32) {
    if tid < channels_() {
        store_status_(status_index_(tile, tid), parity_() | state);
    }
}

// Sets `prefix_` to `base` plus the sum of the earlier tiles' counts modulo 2^30, and publishes the
// inclusive prefix. `count` is the aggregate that this tile published. All threads must call it, and it
// ends with a barrier.
fn look_back_(thread: Thread, group: Workgroup, tid: u32, tile: u32, count: u32, base: u32) {
    var found = Search_();
    if tid % CHANNELS_ < channels_() {
        found = first_search_(group, tile, tid % CHANNELS_);
    }
    loop {
        found = search_(found, tid);
        if tid < CHANNELS_ {
            atomicStore(&prefix_[tid], base + found.sum % INCLUSIVE_);
            if found.remaining == 0u {
                publish_(tile, tid, INCLUSIVE_ | ((found.sum + count) % INCLUSIVE_));
            } else {
                atomicMax(&unfinished_, 2u * found.remaining + u32(found.is_late));
            }
        }
        workgroupBarrier();
        if tid == 0u {
            broadcast_ = atomicExchange(&unfinished_, 0u);
        }
        let unfinished = workgroupUniformLoad(&broadcast_);
        if unfinished == 0u {
            break;
        }
        // The fallback: the whole workgroup recounts the late tile.
        if unfinished % 2u == 1u {
            let late = unfinished / 2u - 1u;
            let late_count = recount_(thread, group, late);
            if found.remaining == late + 1u {
                found = Search_(late, found.sum + late_count, false);
            }
        }
    }
}
