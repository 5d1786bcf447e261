// Speculative ranking for `tile.wgsl`: each key gets its rank from one atomic add on its warp's
// counter. That is stable only if the GPU serves a warp's atomics in lane order. Nothing promises this,
// so every rank is verified, and a tile that fails falls back to `rank_by_matching`.
//
// To verify, each key atomically exchanges a stamp with the previous key of its warp and digit. A stamp
// has the key's position in the high 16 bits, and its rank plus one in the low 16. The ranking is
// stable if every key gets back an earlier position and the rank just before its own.

// The stamps follow the counters in `cells`, a row for each warp.
const_assert CELLS >= (COUNT_ROWS + WARPS) * RADIX;

// Atomics on one address are serialised. With this many equal digits in a row, matching is faster.
const CONTENTION_LIMIT = 6u;
// The bits of the difference between two stamps that the check looks at.
const SIGN_AND_RANK_BITS = 0x8000ffffu;

var<private> is_contended: bool;
// Set by any thread that needs the tile to fall back.
var<workgroup> fallback_flag: atomic<u32>;
// A plain copy of the flag, for `workgroupUniformLoad`.
var<workgroup> fallback_broadcast: u32;

// Estimates contention from the first row, and clears the flag. `earlier` is how many keys of the same
// warp and digit were counted before this thread's first key. A barrier must follow.
fn note_contention(tid: u32, earlier: u32) {
    is_contended = earlier + 1u >= CONTENTION_LIMIT;
    if tid == 0u {
        atomicStore(&fallback_flag, 0u);
    }
}

fn request_fallback_if(condition: bool) {
    if condition {
        atomicStore(&fallback_flag, 1u);
    }
}

// Whether any thread has set the flag. All threads must call it.
fn fallback_requested(tid: u32) -> bool {
    workgroupBarrier();
    if tid == 0u {
        fallback_broadcast = atomicLoad(&fallback_flag);
    }
    return workgroupUniformLoad(&fallback_broadcast) != 0u;
}

fn stamp_cell(warp: u32, digit: u32) -> u32 {
    return (COUNT_ROWS + warp) * RADIX + digit;
}

// Returns whether `ranks` now holds a stable ranking. If not, the counters hold their offsets again,
// ready for `rank_by_matching`. `start` is the first rank of digit `tid`. All threads must call it.
fn try_atomic_ranking(tid: u32, rows: u32, field: vec4u, start: u32) -> bool {
    var is_stable = false;
    request_fallback_if(is_contended);
    if !fallback_requested(tid) {
        @unroll for (var warp = 0u; warp < WARPS; warp++) {
            atomicStore(&cells[stamp_cell(warp, tid)], load_count(warp, tid));
        }
        workgroupBarrier();
        rank_with_atomics(tid, rows, field);
        is_stable = !fallback_requested(tid);
        if !is_stable {
            restore_offsets(tid, start);
        }
    }
    return is_stable;
}

fn rank_with_atomics(tid: u32, rows: u32, field: vec4u) {
    let warp = tid / WARP;
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            let digit = digit_of(keys[row], field);
            let rank = add_to_count(warp, digit);
            let stamp = ((row * WARP + tid % WARP) << 16u) + rank + 1u;
            let difference = stamp - atomicExchange(&cells[stamp_cell(warp, digit)], stamp);
            ranks[row] = padded(rank);
            // The position must not fall, and the rank must rise by exactly one.
            request_fallback_if((difference & SIGN_AND_RANK_BITS) != 1u);
        }
    }
}

// Undoes a failed attempt. Each warp's counter has advanced to the next warp's offset, so shifting them
// by one warp restores them. The stamps are zeroed, since `rank_portable.wgsl` keeps its masks there.
fn restore_offsets(tid: u32, start: u32) {
    var next = start;
    @unroll for (var first = 0u; first < WARPS; first += COUNTS_PER_CELL) {
        var cell = 0u;
        @unroll for (var warp = first; warp < first + COUNTS_PER_CELL; warp++) {
            cell += pack_count(next, warp);
            next = load_count(warp, tid);
            atomicStore(&cells[stamp_cell(warp, tid)], 0u);
        }
        atomicStore(&cells[count_cell(first, tid)], cell);
    }
    workgroupBarrier();
}
