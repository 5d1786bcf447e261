// One pass of the sort, after Onesweep (Adinets and Merrill, 2022). A workgroup takes a tile, orders
// it by digit in workgroup memory, and writes each digit's run behind those of the earlier tiles.

// A team of threads ranks a stretch of the tile. Two teams' counts of a digit share a word.
const TEAM = 32u;
const COUNT_CELLS = RADIX / TEAM / 2u * RADIX;

// Holds first the counts, then a window of the ordered tile: its keys, and behind them its values.
var<workgroup> cells: array<atomic<u32>, CELLS>;
// For each digit, from a place in the ordered tile to a place in the output.
var<workgroup> offsets: array<u32, RADIX>;
var<workgroup> ticket: u32;

var<private> keys: array<u32, KEYS>;
// Each key's place: first among its team's keys of that digit, then in the ordered tile.
var<private> places: array<u32, KEYS>;

fn count_cell(team: u32, digit: u32) -> u32 {
    return team / 2u * RADIX + digit;
}

fn count_shift(team: u32) -> u32 {
    return team % 2u * 16u;
}

fn unpack_count(cell: u32, team: u32) -> u32 {
    return (cell >> count_shift(team)) & 0xffffu;
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count {
        return;
    }
    let rank = scan_rank(thread);
    // Tiles are handed out in the order that workgroups start, so all earlier ones are under way.
    if rank == 0u {
        ticket = atomicAdd(&status[arrayLength(&status) - 1u - params.place], 1u);
        atomicStore(&late, 0u);
    }
    @unroll for (var cell = 0u; cell < RANKING_CELLS; cell += RADIX) {
        atomicStore(&cells[cell + rank], 0u);
    }
    let tile = workgroupUniformLoad(&ticket);

    // The last tile is filled up with keys that sort behind its own.
    let width = row_width();
    let first = tile * TILE + rank / width * width * KEYS + rank % width;
    @unroll for (var row = 0u; row < KEYS; row++) {
        keys[row] = params.digit.w;
        if first + row * width < group.items {
            keys[row] = keys_in[first + row * width];
        }
    }
    rank_keys(rank);

    // From here on, a thread also looks after the digit that equals its rank.
    var before: array<u32, COUNT_CELLS / RADIX>;
    var count = 0u;
    @unroll for (var pair = 0u; pair < COUNT_CELLS / RADIX; pair++) {
        let both = atomicLoad(&cells[pair * RADIX + rank]);
        before[pair] = count * 0x10001u + (both << 16u);
        count += (both & 0xffffu) + (both >> 16u);
    }
    publish(tile, rank, count);
    let run_start = scan_exclusive(thread, count).prefix;
    @unroll for (var pair = 0u; pair < COUNT_CELLS / RADIX; pair++) {
        atomicStore(&cells[pair * RADIX + rank], before[pair] + run_start * 0x10001u);
    }
    workgroupBarrier();

    var values: array<u32, KEYS>;
    @unroll for (var row = 0u; row < KEYS; row++) {
        if first + row * width < group.items {
            values[row] = load_value(first + row * width);
        }
    }
    let team = rank / TEAM;
    @unroll for (var row = 0u; row < KEYS; row++) {
        let digit = digit_of(keys[row], params.digit);
        places[row] += unpack_count(atomicLoad(&cells[count_cell(team, digit)]), team);
    }

    let size = min(group.items - tile * TILE, TILE);
    @unroll for (var window = 0u; window < TILE; window += WINDOW) {
        workgroupBarrier();
        @unroll for (var row = 0u; row < KEYS; row++) {
            let cell = places[row] - window;
            if WINDOW == TILE || cell < WINDOW {
                atomicStore(&cells[cell], keys[row]);
                if HAS_VALUES {
                    atomicStore(&cells[WINDOW * u32(HAS_VALUES) + cell], values[row]);
                }
            }
        }
        if window == 0u {
            offsets[rank] = starts[params.place * RADIX + rank] + look_back(tile, rank, count) - run_start;
        }
        workgroupBarrier();
        @unroll for (var cell = 0u; cell < WINDOW; cell += RADIX) {
            let place = window + cell + rank;
            if window + cell < TILE && place < size {
                let key = atomicLoad(&cells[cell + rank]);
                let index = offsets[digit_of(key, params.digit)] + place;
                keys_out[index] = key;
                if HAS_VALUES {
                    store_value(index, atomicLoad(&cells[WINDOW * u32(HAS_VALUES) + cell + rank]));
                }
            }
        }
    }
}
