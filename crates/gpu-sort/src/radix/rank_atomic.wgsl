// A faster way to the places, for GPUs that serve the atomics of a row in the order of its threads: each
// key takes its place with one atomic add. Nothing promises that order, so every place is checked, and
// a tile with a wrong one is ranked after all.
//
// For the check, a key leaves a mark of its position and its place, and gets back the last mark of its
// team and digit. If each finds an earlier position and the place before its own, the order is stable.

// The marks lie below the counts, a row for each team.
const_assert CELLS >= (COUNT_ROWS + WARPS) * RADIX;

// Atomics on one cell take turns. With this many equal digits in a row, ranking is the faster.
const CONTENTION_LIMIT = 6u;
// The bits of the difference between two stamps that the check looks at.
const SIGN_AND_RANK_BITS = 0x8000ffffu;

var<private> is_contended: bool;
// Set by any thread that wants the tile ranked.
var<workgroup> fallback_flag: atomic<u32>;
var<workgroup> fallback_broadcast: u32;

// `earlier` is how many keys of its team and digit were counted before this thread's first. A barrier
// must follow.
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

// All threads call it.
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

// Returns whether every key has its place. If not, the tile is ready to be ranked. All threads call it.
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
            set_rank(row, rank);
            // The high half must not fall, and the low half must rise by one.
            request_fallback_if((difference & SIGN_AND_RANK_BITS) != 1u);
        }
    }
}

// Each team's count has moved on to where the next team's began. The portable ranking needs zeros in
// place of the marks.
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
