// Orders a tile of keys by one digit: finds the place of every key, stably, and leaves it in a
// register. The scatter and the segmented sort then move the keys there.
//
// A tile has up to `KEYS` rows of `RADIX` keys, and a workgroup has a thread for each value of a digit.
// A team of threads takes a stretch of the tile, one neighbouring key each at a time, and keeps a
// count of each digit.

const TEAM = 32u;
const TEAMS = RADIX / TEAM;
const COUNT_ROWS = TEAMS / COUNTS_IN_CELL;
const WINDOW_CELLS = WINDOW * RADIX;
const CELLS = max(RANKING_ROWS * RADIX, WINDOW_CELLS * KEY_WORDS);

// Holds in turn the counts, the ordered keys and the ordered values, `WINDOW` rows at a time: the less
// workgroup memory, the more workgroups run at once.
var<workgroup> cells: array<atomic<u32>, CELLS>;

var<private> keys: array<Key, KEYS>;
var<private> values: array<u32, KEYS>;
// With a whole register for each place, the largest tiles of pairs leave room for half as many workgroups.
const PLACES_IN_WORD = select(1u, 2u, KEYS == 32u && HAS_VALUES);
var<private> places: array<u32, KEYS / PLACES_IN_WORD>;

// `value`, in a form that the compiler does not recognise. Where two phases work out the same thing
// for every key, it would hold it all in registers, and leave room for half as many workgroups.
fn afresh(value: u32) -> u32 {
    return value + params.zero;
}

// Whether a tile of `rows` has this one. Rows come in blocks, so that few of these tests differ.
fn has_row(rows: u32, row: u32) -> bool {
    return row < ROW_BLOCK || row / ROW_BLOCK * ROW_BLOCK < rows;
}

// Where in a tile of `rows` this thread's first key lies. Its others follow `TEAM` apart.
fn first_of(rank: u32, rows: u32) -> u32 {
    return rank / TEAM * TEAM * rows + rank % TEAM;
}

// Rows past `end` are filled up with keys that sort behind the tile's own.
fn load_keys(first: u32, end: u32, rows: u32, is_whole: bool) {
    @unroll for (var row = 0u; row < KEYS; row++) {
        keys[row] = last_key();
        if has_row(rows, row) && (is_whole || first + row * TEAM < end) {
            keys[row] = load_key(first + row * TEAM);
        }
    }
}

fn count_cell(team: u32, digit: u32) -> u32 {
    return team / COUNTS_IN_CELL * RADIX + digit;
}

fn pack_count(count: u32, team: u32) -> u32 {
    return count << (team % COUNTS_IN_CELL * 16u);
}

fn unpack_count(cell: u32, team: u32) -> u32 {
    return select((cell >> (team % 2u * 16u)) & 0xffffu, cell, COUNTS_IN_CELL == 1u);
}

fn load_count(team: u32, digit: u32) -> u32 {
    return unpack_count(atomicLoad(&cells[count_cell(team, digit)]), team);
}

// Adds one to a count, and returns what it was.
fn add_to_count(team: u32, digit: u32) -> u32 {
    return unpack_count(atomicAdd(&cells[count_cell(team, digit)], pack_count(1u, team)), team);
}

// Counts each team's digits, and returns how many keys of the tile have the digit `rank`.
fn count_digits(rank: u32, rows: u32, which: vec4u) -> u32 {
    @unroll for (var row = 0u; row < RANKING_ROWS; row++) {
        atomicStore(&cells[row * RADIX + rank], 0u);
    }
    workgroupBarrier();
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            let earlier = add_to_count(rank / TEAM, digit_of(keys[row], which));
            if row == 0u {
                watch_for_crowds(rank, earlier);
            }
        }
    }
    workgroupBarrier();
    var count = 0u;
    @unroll for (var team = 0u; team < TEAMS; team++) {
        count += load_count(team, rank);
    }
    return count;
}

// Gives every key its place, given what `count_digits` returned. Returns the place at which the keys
// with the digit `rank` start.
fn place_keys(thread: Thread, rows: u32, which: vec4u, count: u32) -> u32 {
    let rank = scan_rank(thread);
    let start = scan_exclusive(thread, count).prefix;
    var next = start;
    @unroll for (var first = 0u; first < TEAMS; first += COUNTS_IN_CELL) {
        var cell = 0u;
        @unroll for (var team = first; team < first + COUNTS_IN_CELL; team++) {
            cell += pack_count(next, team);
            next += load_count(team, rank);
        }
        atomicStore(&cells[count_cell(first, rank)], cell);
    }
    let same_digit = vec4u(afresh(which.x), which.yzw);
    if !guess_places(rank, rows, same_digit, start) {
        rank_keys(rank, rows, vec4u(afresh(same_digit.x), which.yzw));
    }
    return start;
}

fn rank_keys(rank: u32, rows: u32, which: vec4u) {
    @unroll for (var block = 0u; block < KEYS; block += ROW_BLOCK) {
        if has_row(rows, block) {
            @unroll for (var row = block; row < block + ROW_BLOCK; row++) {
                set_place(row, next_place(rank, digit_of(keys[row], which)));
            }
        }
    }
}

// Shuffles each row of places alike. Evenly spread keys, such as a count, land a power of two apart, and
// would otherwise all meet in one bank of workgroup memory.
fn stagger(place: u32) -> u32 {
    return place ^ (place / 32u % (RADIX / 32u));
}

// Rows must come in order.
fn set_place(row: u32, place: u32) {
    if row % PLACES_IN_WORD == 0u {
        places[row / PLACES_IN_WORD] = stagger(place);
    } else {
        places[row / PLACES_IN_WORD] += stagger(place) << 16u;
    }
}

// The place for `row`, from its word of `places`.
fn unpack_place(word: u32, row: u32) -> u32 {
    return select(select(word >> 16u, word & 0xffffu, row % 2u == 0u), word, PLACES_IN_WORD == 1u);
}

// Puts `word` in the cells if its place is among the rows from `window` on. Each word of a key has its
// own plane of cells.
fn deposit(rows: u32, window: u32, plane: u32, place: u32, word: u32) {
    let cell = place - window * RADIX;
    if rows <= WINDOW || WINDOW == KEYS || cell < WINDOW_CELLS {
        atomicStore(&cells[plane * WINDOW_CELLS + cell], word);
    }
}

fn deposit_keys(rows: u32, window: u32) {
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            let place = unpack_place(places[row / PLACES_IN_WORD], row);
            @unroll for (var word = 0u; word < KEY_WORDS; word++) {
                deposit(rows, window, word, place, words_of(keys[row])[word]);
            }
        }
    }
}

fn deposit_values(rows: u32, window: u32) {
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            let place = unpack_place(afresh(places[row / PLACES_IN_WORD]), row);
            deposit(rows, window, 0u, place, values[row]);
        }
    }
}

fn deposited_key(cell: u32) -> Key {
    var words = vec2u();
    @unroll for (var word = 0u; word < KEY_WORDS; word++) {
        words[word] = atomicLoad(&cells[word * WINDOW_CELLS + cell]);
    }
    return key_of(words);
}
