// One pass of the sort, after Onesweep (Adinets and Merrill, 2022). A workgroup takes a tile, orders
// it by digit in workgroup memory, and writes each digit's run behind those of the earlier tiles.

// A team of threads ranks a stretch of the tile. Two teams' counts of a digit share a word.
const TEAM = 32u;
const COUNT_ROWS = RADIX / TEAM / 2u;

// Holds in turn the counts, the ordered keys and the ordered values: the less workgroup memory, the
// more workgroups run at once. It has rows because wgpu clamps every index that is not a constant.
var<workgroup> cells: array<array<atomic<u32>, RADIX>, CELL_ROWS>;
var<workgroup> ticket: u32;

var<private> keys: array<u32, KEYS>;
var<private> values: array<u32, KEYS>;
// Each key's place: first among its team's keys of that digit, then in the ordered tile.
var<private> places: array<u32, KEYS>;
// Where this thread's column of the ordered tile goes in the output.
var<private> destinations: array<u32, KEYS>;

fn pack_count(count: u32, team: u32) -> u32 {
    return count << (team % 2u * 16u);
}

fn unpack_count(cell: u32, team: u32) -> u32 {
    return (cell >> (team % 2u * 16u)) & 0xffffu;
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
    var before: array<u32, COUNT_ROWS>;
    var count = 0u;
    @unroll for (var pair = 0u; pair < COUNT_ROWS; pair++) {
        let both = atomicLoad(&cells[pair][digit]);
        before[pair] = count * 0x10001u + (both << 16u);
        count += (both & 0xffffu) + (both >> 16u);
    }
    publish(tile, digit, count);
    let start = scan_exclusive(thread, count).prefix;
    @unroll for (var pair = 0u; pair < COUNT_ROWS; pair++) {
        atomicStore(&cells[pair][digit], before[pair] + start * 0x10001u);
    }
    return Run(start, count);
}

// The ordered tile passes through the cells `WINDOW` rows at a time, from row `window` on.
fn deposit(window: u32, place: u32, word: u32) {
    let row = place / RADIX - window;
    if WINDOW == KEYS || row < WINDOW {
        atomicStore(&cells[row][place % RADIX], word);
    }
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count {
        return;
    }
    let rank = scan_rank(thread);
    let team = rank / TEAM;
    // Tiles are handed out in the order that workgroups start, so all earlier ones are under way.
    if rank == 0u {
        ticket = atomicAdd(&status[arrayLength(&status) - 1u - params.stage], 1u);
        atomicStore(&late, 0u);
    }
    @unroll for (var row = 0u; row < RANKING_ROWS; row++) {
        atomicStore(&cells[row][rank], 0u);
    }
    let tile = workgroupUniformLoad(&ticket);
    let size = min(group.items - tile * TILE, TILE);
    let first = tile * TILE + rank / row_width() * row_width() * KEYS + rank % row_width();

    // Each `size == TILE` below gives whole tiles a copy of the code that has no bounds checks.
    if size == TILE {
        load_keys(first, group.items, true);
    } else {
        load_keys(first, group.items, false);
    }
    rank_keys(rank);
    workgroupBarrier();
    let run = find_run(thread, tile, rank);
    workgroupBarrier();
    @unroll for (var row = 0u; row < KEYS; row++) {
        let digit = digit_of(keys[row], params.digit);
        places[row] += unpack_count(atomicLoad(&cells[team / 2u][digit]), team);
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
            deposit(window, places[row], values[row]);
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
            let key = atomicLoad(&cells[row][rank]);
            destinations[window + row] = atomicLoad(&offsets[digit_of(key, params.digit)]) + place;
            keys_out[destinations[window + row]] = key;
        }
    }
}

fn write_values(window: u32, rank: u32, size: u32, is_whole: bool) {
    @unroll for (var row = 0u; row < WINDOW; row++) {
        if is_whole || (window + row) * RADIX + rank < size {
            store_value(destinations[window + row], atomicLoad(&cells[row][rank]));
        }
    }
}
