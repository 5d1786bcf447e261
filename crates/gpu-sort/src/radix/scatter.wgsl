// One pass of the sort, after Onesweep (Adinets and Merrill, 2022). A workgroup takes a tile, orders
// it by digit in workgroup memory, and writes each digit's run behind those of the earlier tiles.

// A team of threads ranks a stretch of the tile, and keeps a count of each digit.
const TEAM = 32u;
const TEAMS = RADIX / TEAM;
const COUNT_ROWS = TEAMS / COUNTS_IN_CELL;

// Holds in turn the counts, the ordered keys and the ordered values: the less workgroup memory, the
// more workgroups run at once.
var<workgroup> cells: array<atomic<u32>, max(RANKING_ROWS, WINDOW) * RADIX>;

var<private> keys: array<u32, KEYS>;
var<private> values: array<u32, KEYS>;
// Each key's place: first among its team's keys of that digit, then in the ordered tile, staggered.
var<private> places: array<u32, KEYS>;
// Where this thread's column of the ordered tile goes in the output.
var<private> destinations: array<u32, KEYS>;

fn count_cell(team: u32, digit: u32) -> u32 {
    return team / COUNTS_IN_CELL * RADIX + digit;
}

fn pack_count(count: u32, team: u32) -> u32 {
    return count << (team % COUNTS_IN_CELL * 16u);
}

fn load_count(team: u32, digit: u32) -> u32 {
    let cell = atomicLoad(&cells[count_cell(team, digit)]);
    return select((cell >> (team % 2u * 16u)) & 0xffffu, cell, COUNTS_IN_CELL == 1u);
}

// `value`, in a form that the compiler does not recognise. Where two phases work out the same thing
// for every key, it would hold it all in registers, and leave room for half as many workgroups.
fn afresh(value: u32) -> u32 {
    return value + params.zero;
}

// The last tile is filled up with keys that sort behind its own.
fn load_keys(first: u32, end: u32, is_whole: bool) {
    @unroll for (var row = 0u; row < KEYS; row++) {
        keys[row] = params.digit.w;
        if is_whole || first + row * row_width() < end {
            keys[row] = keys_in[first + row * row_width()];
        }
    }
}

fn load_values(first: u32, end: u32) {
    if params.make_indices != 0u {
        @unroll for (var row = 0u; row < KEYS; row++) {
            values[row] = first + row * row_width();
        }
    } else {
        @unroll for (var row = 0u; row < KEYS; row++) {
            values[row] = load_value(min(first + row * row_width(), end - 1u));
        }
    }
}

// Turns the teams' counts of this thread's digit into the places where their keys start.
fn find_run(thread: Thread, tile: u32, digit: u32) -> Run {
    var before: array<u32, TEAMS>;
    var count = 0u;
    @unroll for (var team = 0u; team < TEAMS; team++) {
        before[team] = count;
        count += load_count(team, digit);
    }
    publish(tile, digit, count);
    let start = scan_exclusive(thread, count).prefix;
    @unroll for (var first = 0u; first < TEAMS; first += COUNTS_IN_CELL) {
        var cell = 0u;
        @unroll for (var team = first; team < first + COUNTS_IN_CELL; team++) {
            cell += pack_count(start + before[team], team);
        }
        atomicStore(&cells[count_cell(first, digit)], cell);
    }
    return Run(start, count);
}

// Shuffles each row of places alike. Evenly spread keys, such as a count, land a power of two apart, and
// would otherwise all meet in one bank of workgroup memory.
fn stagger(place: u32) -> u32 {
    return place ^ (place / 32u % (RADIX / 32u));
}

// Puts `word` in the cells if its place is among the rows from `window` on.
fn deposit(window: u32, place: u32, word: u32) {
    let cell = place - window * RADIX;
    if WINDOW == KEYS || cell < WINDOW * RADIX {
        atomicStore(&cells[cell], word);
    }
}

fn main(thread: Thread, group: Workgroup) {
    let tile = group.index;
    if tile * TILE >= group.items {
        return;
    }
    let rank = scan_rank(thread);
    let team = rank / TEAM;
    if rank == 0u {
        atomicStore(&late, 0u);
    }
    @unroll for (var row = 0u; row < RANKING_ROWS; row++) {
        atomicStore(&cells[row * RADIX + rank], 0u);
    }
    let size = min(group.items - tile * TILE, TILE);
    let first = tile * TILE + rank / row_width() * row_width() * KEYS + rank % row_width();

    // Each `size == TILE` below gives whole tiles a copy of the code that has no bounds checks.
    if size == TILE {
        load_keys(first, group.items, true);
    } else {
        load_keys(first, group.items, false);
    }
    workgroupBarrier();
    rank_keys(rank);
    workgroupBarrier();
    let run = find_run(thread, tile, rank);
    workgroupBarrier();
    let which = vec4u(afresh(params.digit.x), params.digit.yzw);
    @unroll for (var row = 0u; row < KEYS; row++) {
        places[row] = stagger(places[row] + load_count(team, digit_of(keys[row], which)));
    }

    @unroll for (var window = 0u; window < KEYS; window += WINDOW) {
        workgroupBarrier();
        @unroll for (var row = 0u; row < KEYS; row++) {
            deposit(window, places[row], keys[row]);
        }
        if HAS_VALUES && window + WINDOW == KEYS {
            load_values(first, group.items);
        }
        if window == 0u {
            look_back(tile, rank, run);
        } else {
            workgroupBarrier();
        }
        if size == TILE {
            write_keys(window, rank, size, true);
        } else {
            write_keys(window, rank, size, false);
        }
    }
    if !HAS_VALUES {
        return;
    }

    @unroll for (var window = 0u; window < KEYS; window += WINDOW) {
        workgroupBarrier();
        @unroll for (var row = 0u; row < KEYS; row++) {
            deposit(window, afresh(places[row]), values[row]);
        }
        workgroupBarrier();
        if size == TILE {
            write_values(window, rank, size, true);
        } else {
            write_values(window, rank, size, false);
        }
    }
}

fn write_keys(window: u32, rank: u32, size: u32, is_whole: bool) {
    @unroll for (var row = 0u; row < WINDOW; row++) {
        let place = (window + row) * RADIX + rank;
        if is_whole || place < size {
            let key = atomicLoad(&cells[row * RADIX + stagger(rank)]);
            destinations[window + row] = atomicLoad(&offsets[digit_of(key, params.digit)]) + place;
            keys_out[destinations[window + row]] = key;
        }
    }
}

fn write_values(window: u32, rank: u32, size: u32, is_whole: bool) {
    @unroll for (var row = 0u; row < WINDOW; row++) {
        if is_whole || (window + row) * RADIX + rank < size {
            store_value(destinations[window + row], atomicLoad(&cells[row * RADIX + stagger(rank)]));
        }
    }
}
