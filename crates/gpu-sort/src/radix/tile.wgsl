// Orders a tile of keys by one digit: finds the place of every key, stably, and leaves it in a
// register. The scatter and the segmented sort then move the keys there.
//
// A tile has up to `KEYS` rows of `RADIX` keys, and a workgroup has a thread for each value of a digit.
// A team of threads takes a stretch of the tile, one neighbouring key each at a time, and keeps a
// count of each digit.

const WARP = 32u;
const WARPS = RADIX / WARP;
// The banks of workgroup memory.
const BANKS = 32u;
const COUNT_ROWS = WARPS / COUNTS_PER_CELL;
const WINDOW_CELLS = WINDOW * RADIX;
const CELLS = max(RANKING_ROWS * RADIX, WINDOW_CELLS * KEY_WORDS);

// Holds in turn the counts, the ordered keys and the ordered values, `WINDOW` rows at a time: the less
// workgroup memory, the more workgroups run at once.
var<workgroup> cells: array<atomic<u32>, CELLS>;

var<private> keys: array<Key, KEYS>;
var<private> values: array<u32, KEYS>;
// With a whole register for each place, the largest tiles of pairs leave room for half as many workgroups.
const RANKS_PER_WORD = select(1u, 2u, KEYS == 32u && HAS_VALUES);
var<private> ranks: array<u32, KEYS / RANKS_PER_WORD>;

// `value`, in a form that the compiler does not recognise. Where two phases work out the same thing
// for every key, it would hold it all in registers, and leave room for half as many workgroups.
fn opaque(value: u32) -> u32 {
    return value + params.zero;
}

// Whether a tile of `rows` has this one. Rows come in blocks, so that few of these tests differ.
fn has_row(rows: u32, row: u32) -> bool {
    return row < ROW_BLOCK || row / ROW_BLOCK * ROW_BLOCK < rows;
}

// Where in a tile of `rows` this thread's first key lies. Its others follow `WARP` apart.
fn first_index(tid: u32, rows: u32) -> u32 {
    return tid / WARP * WARP * rows + tid % WARP;
}

// Rows past `end` are filled up with keys that sort behind the tile's own.
fn load_keys(first: u32, end: u32, rows: u32, is_full: bool) {
    @unroll for (var row = 0u; row < KEYS; row++) {
        keys[row] = last_key();
        if has_row(rows, row) && (is_full || first + row * WARP < end) {
            keys[row] = load_key(first + row * WARP);
        }
    }
}

fn count_cell(warp: u32, digit: u32) -> u32 {
    return warp / COUNTS_PER_CELL * RADIX + digit;
}

fn pack_count(count: u32, warp: u32) -> u32 {
    return count << (warp % COUNTS_PER_CELL * 16u);
}

fn unpack_count(cell: u32, warp: u32) -> u32 {
    return select((cell >> (warp % 2u * 16u)) & 0xffffu, cell, COUNTS_PER_CELL == 1u);
}

fn load_count(warp: u32, digit: u32) -> u32 {
    return unpack_count(atomicLoad(&cells[count_cell(warp, digit)]), warp);
}

// Adds one to a count, and returns what it was.
fn add_to_count(warp: u32, digit: u32) -> u32 {
    return unpack_count(atomicAdd(&cells[count_cell(warp, digit)], pack_count(1u, warp)), warp);
}

// Counts each team's digits, and returns how many keys of the tile have the digit `tid`.
fn count_digits(tid: u32, rows: u32, field: vec4u) -> u32 {
    @unroll for (var row = 0u; row < RANKING_ROWS; row++) {
        atomicStore(&cells[row * RADIX + tid], 0u);
    }
    workgroupBarrier();
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            let earlier = add_to_count(tid / WARP, digit_of(keys[row], field));
            if row == 0u {
                note_contention(tid, earlier);
            }
        }
    }
    workgroupBarrier();
    var count = 0u;
    @unroll for (var warp = 0u; warp < WARPS; warp++) {
        count += load_count(warp, tid);
    }
    return count;
}

// Gives every key its place, given what `count_digits` returned. Returns the place at which the keys
// with the digit `tid` start.
fn rank_keys(thread: Thread, rows: u32, field: vec4u, count: u32) -> u32 {
    let tid = scan_rank(thread);
    let start = scan_exclusive(thread, count).prefix;
    var next = start;
    @unroll for (var first = 0u; first < WARPS; first += COUNTS_PER_CELL) {
        var cell = 0u;
        @unroll for (var warp = first; warp < first + COUNTS_PER_CELL; warp++) {
            cell += pack_count(next, warp);
            next += load_count(warp, tid);
        }
        atomicStore(&cells[count_cell(first, tid)], cell);
    }
    let opaque_field = vec4u(opaque(field.x), field.yzw);
    if !try_atomic_ranking(tid, rows, opaque_field, start) {
        rank_by_matching(tid, rows, vec4u(opaque(opaque_field.x), field.yzw));
    }
    return start;
}

fn rank_by_matching(tid: u32, rows: u32, field: vec4u) {
    @unroll for (var block = 0u; block < KEYS; block += ROW_BLOCK) {
        if has_row(rows, block) {
            @unroll for (var row = block; row < block + ROW_BLOCK; row++) {
                set_rank(row, next_rank(tid, digit_of(keys[row], field)));
            }
        }
    }
}

// Shuffles each row of places alike. Evenly spread keys, such as a count, land a power of two apart, and
// would otherwise all meet in one bank of workgroup memory.
fn swizzle(rank: u32) -> u32 {
    return rank ^ (rank / BANKS % (RADIX / BANKS));
}

// Rows must come in order.
fn set_rank(row: u32, rank: u32) {
    if row % RANKS_PER_WORD == 0u {
        ranks[row / RANKS_PER_WORD] = swizzle(rank);
    } else {
        ranks[row / RANKS_PER_WORD] += swizzle(rank) << 16u;
    }
}

// The place for `row`, from its word of `ranks`.
fn unpack_rank(word: u32, row: u32) -> u32 {
    return select(select(word >> 16u, word & 0xffffu, row % 2u == 0u), word, RANKS_PER_WORD == 1u);
}

// Puts `word` in the cells if its place is among the rows from `window` on. Each word of a key has its
// own plane of cells.
fn exchange_word(rows: u32, window: u32, plane: u32, rank: u32, word: u32) {
    let cell = rank - window * RADIX;
    if rows <= WINDOW || WINDOW == KEYS || cell < WINDOW_CELLS {
        atomicStore(&cells[plane * WINDOW_CELLS + cell], word);
    }
}

fn exchange_keys(rows: u32, window: u32) {
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            let rank = unpack_rank(ranks[row / RANKS_PER_WORD], row);
            @unroll for (var word = 0u; word < KEY_WORDS; word++) {
                exchange_word(rows, window, word, rank, words_of(keys[row])[word]);
            }
        }
    }
}

fn exchange_values(rows: u32, window: u32) {
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            let rank = unpack_rank(opaque(ranks[row / RANKS_PER_WORD]), row);
            exchange_word(rows, window, 0u, rank, values[row]);
        }
    }
}

fn exchanged_key(cell: u32) -> Key {
    var words = vec2u();
    @unroll for (var word = 0u; word < KEY_WORDS; word++) {
        words[word] = atomicLoad(&cells[word * WINDOW_CELLS + cell]);
    }
    return key_of(words);
}
