// Ranks a tile of keys by one digit, and exchanges keys and values into rank order through workgroup
// memory. A key's rank is its index in the stably sorted tile. The scatter and the segmented sort use
// it, and declare `load_key`.
//
// A workgroup has `RADIX` threads, numbered by `tid`, and a tile has up to `KEYS` rows of one key a
// thread. The layout is warp-striped: each warp takes a contiguous part of the tile, `WARP` consecutive
// keys for each row, and has its own counter for each digit. A warp is logical: 32 consecutive threads,
// whatever the size of a subgroup.
//
// `rank_subgroup.wgsl` or `rank_portable.wgsl` provides `next_rank`, and `rank_atomic.wgsl` provides
// `try_atomic_ranking`. `field` always names the digit, as `digit_of` takes it.

const WARP = 32u;
const WARPS = RADIX / WARP;
// The banks of workgroup memory.
const BANKS = 32u;
const COUNT_ROWS = WARPS / COUNTS_PER_CELL;
// The cells that a row of the sorted tile takes, with its padding.
const ROW_CELLS = RADIX + RADIX / BANKS;
const WINDOW_CELLS = WINDOW * ROW_CELLS;
const CELLS = max(RANKING_ROWS * RADIX, WINDOW_CELLS * KEY_WORDS);

// Holds the warps' counters, then the sorted keys, then the sorted values, `WINDOW` rows at a time.
// Reusing one small array raises occupancy.
var<workgroup> cells: array<atomic<u32>, CELLS>;

var<private> keys: array<Key, KEYS>;
var<private> values: array<u32, KEYS>;
// Each key's rank, `padded`.
var<private> ranks: array<u32, KEYS>;

// An optimisation barrier: returns `value`, but the compiler cannot tell. Where two phases compute the
// same expression for every key, it would keep the results in registers and halve occupancy.
fn opaque(value: u32) -> u32 {
    return value + params.zero;
}

// Whether a tile of `rows` rows includes `row`. `rows` is a multiple of `ROW_BLOCK`, so the rows of a
// block share one test.
fn has_row(rows: u32, row: u32) -> bool {
    return row < ROW_BLOCK || row / ROW_BLOCK * ROW_BLOCK < rows;
}

// The index of this thread's first key in a tile of `rows` rows. Its other keys follow `WARP` apart.
fn first_index(tid: u32, rows: u32) -> u32 {
    return tid / WARP * WARP * rows + tid % WARP;
}

// Keys past `end` are padding, which sorts after every real key.
fn load_keys(first: u32, end: u32, rows: u32, is_full: bool) {
    @unroll for (var row = 0u; row < KEYS; row++) {
        keys[row] = last_key();
        if has_row(rows, row) && (is_full || first + row * WARP < end) {
            keys[row] = load_key(first + row * WARP);
        }
    }
}

// The cell that holds a warp's counter for `digit`. Counters that share a cell have 16 bits each.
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

// Increments a warp's counter for `digit`, and returns its old value.
fn add_to_count(warp: u32, digit: u32) -> u32 {
    return unpack_count(atomicAdd(&cells[count_cell(warp, digit)], pack_count(1u, warp)), warp);
}

// Builds each warp's histogram, and returns how many keys of the whole tile have the digit `tid`.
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

// Fills `ranks`, given the `count` that `count_digits` returned. Returns the first rank of digit `tid`.
fn rank_keys(thread: Thread, rows: u32, field: vec4u, count: u32) -> u32 {
    let tid = scan_rank(thread);
    let start = scan_exclusive(thread, count).prefix;
    // Each warp's counter becomes its offset: the rank of its first key with this digit.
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
                ranks[row] = padded(next_rank(tid, digit_of(keys[row], field)));
            }
        }
    }
}

// The cell for a rank: one in every `BANKS + 1` is skipped, against bank conflicts. Evenly spaced keys,
// such as consecutive integers, get ranks a power of two apart, which would all fall in one bank.
fn padded(rank: u32) -> u32 {
    return rank + rank / BANKS;
}

// Stores `word` in the cell for the padded `rank`, if that lies in the `WINDOW` rows from `window` on.
// Each word of a key has its own plane of cells.
fn exchange_word(rows: u32, window: u32, plane: u32, rank: u32, word: u32) {
    let cell = rank - window * ROW_CELLS;
    if rows <= WINDOW || WINDOW == KEYS || cell < WINDOW_CELLS {
        atomicStore(&cells[plane * WINDOW_CELLS + cell], word);
    }
}

fn exchange_keys(rows: u32, window: u32) {
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            @unroll for (var word = 0u; word < KEY_WORDS; word++) {
                exchange_word(rows, window, word, ranks[row], words_of(keys[row])[word]);
            }
        }
    }
}

fn exchange_values(rows: u32, window: u32) {
    @unroll for (var row = 0u; row < KEYS; row++) {
        if has_row(rows, row) {
            exchange_word(rows, window, 0u, opaque(ranks[row]), values[row]);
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
