// A faster way to the places, for GPUs that serve the atomics of a row in the order of its threads: each
// key takes its place with one atomic add. Nothing promises that order, so every place is checked, and
// a tile with a wrong one is ranked after all.
//
// For the check, a key leaves a mark of its position and its place, and gets back the last mark of its
// team and digit. If each finds an earlier position and the place before its own, the order is stable.

// The marks lie below the counts, a row for each team.
const_assert CELLS >= (COUNT_ROWS + TEAMS) * RADIX;

// Atomics on one cell take turns. With this many equal digits in a row, ranking is the faster.
const CROWD = 6u;

var<private> is_crowded: bool;
// Set by any thread that wants the tile ranked.
var<workgroup> objection: atomic<u32>;
var<workgroup> verdict: u32;

// `earlier` is how many keys of its team and digit were counted before this thread's first. A barrier
// must follow.
fn watch_for_crowds(rank: u32, earlier: u32) {
    is_crowded = earlier + 1u >= CROWD;
    if rank == 0u {
        atomicStore(&objection, 0u);
    }
}

fn object_if(has_reason: bool) {
    if has_reason {
        atomicStore(&objection, 1u);
    }
}

// All threads call it.
fn any_objection(rank: u32) -> bool {
    workgroupBarrier();
    if rank == 0u {
        verdict = atomicLoad(&objection);
    }
    return workgroupUniformLoad(&verdict) != 0u;
}

fn mark_cell(team: u32, digit: u32) -> u32 {
    return (COUNT_ROWS + team) * RADIX + digit;
}

// Returns whether every key has its place. If not, the tile is ready to be ranked. All threads call it.
fn guess_places(rank: u32, rows: u32, which: vec4u, start: u32) -> bool {
    var is_right = false;
    object_if(is_crowded);
    if !any_objection(rank) {
        @unroll for (var team = 0u; team < TEAMS; team++) {
            atomicStore(&cells[mark_cell(team, rank)], load_count(team, rank));
        }
        workgroupBarrier();
        take_places(rank, rows, which);
        is_right = !any_objection(rank);
        if !is_right {
            take_back(rank, start);
        }
    }
    return is_right;
}

fn take_places(rank: u32, rows: u32, which: vec4u) {
    let team = rank / TEAM;
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            let digit = digit_of(keys[row], which);
            let place = add_to_count(team, digit);
            let mark = ((row * TEAM + rank % TEAM) << 16u) + place + 1u;
            let rise = mark - atomicExchange(&cells[mark_cell(team, digit)], mark);
            set_place(row, place);
            // The high half must not fall, and the low half must rise by one.
            object_if((rise & 0x8000ffffu) != 1u);
        }
    }
}

// Each team's count has moved on to where the next team's began. The portable ranking needs zeros in
// place of the marks.
fn take_back(rank: u32, start: u32) {
    var next = start;
    @unroll for (var first = 0u; first < TEAMS; first += COUNTS_IN_CELL) {
        var cell = 0u;
        @unroll for (var team = first; team < first + COUNTS_IN_CELL; team++) {
            cell += pack_count(next, team);
            next = load_count(team, rank);
            atomicStore(&cells[mark_cell(team, rank)], 0u);
        }
        atomicStore(&cells[count_cell(first, rank)], cell);
    }
    workgroupBarrier();
}
