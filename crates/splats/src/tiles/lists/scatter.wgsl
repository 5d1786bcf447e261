// A workgroup writes an entry for every line of every box in its block, behind those of the earlier
// blocks and in the block's own order. An entry is a box and a splat. The kernel declares:
//
//   fn load_entry(index: u32) -> vec2u
//   fn store_entry(index: u32, entry: vec2u)
//
// It takes 256 boxes at a time, and `masks.wgsl` gives each its place in a line. The first entries of
// each box are then put in order in workgroup memory, as far as that goes, so that neighbouring
// threads write to neighbouring addresses.

// How many of a box's entries are held in registers, to be gathered in workgroup memory.
const HELD = 2u;
// Its other entries are written directly, this many at a time so that their loads overlap.
const AT_ONCE = 2u;
const TURNS = BLOCK / 256u;
// How many entries fit in the masks' memory, once the masks are finished with.
const GATHERED = LINES * CELLS;
const GATHERED_ROWS = (GATHERED + 255u) / 256u;
const NOTHING = 0xffffffffu;

// For each line, what to add to an entry's place within the block to get its place in the output.
var<workgroup> shifts: array<u32, LINES>;

// Writes those of a box's entries that cannot be gathered, and returns the places of the rest.
fn place_box(rank: u32, span: vec2u, entry: vec2u) -> array<u32, HELD> {
    var places: array<u32, HELD>;
    @unroll for (var i = 0u; i < HELD; i++) {
        places[i] = select(NOTHING, place_in(min(span.x + i, LINES - 1u), rank), span.x + i < span.y);
    }
    // Places rise with the line.
    var first = span.x;
    @unroll for (var i = 0u; i < HELD; i++) {
        first += u32(places[i] < GATHERED);
    }
    for (; first < span.y; first += AT_ONCE) {
        var targets: array<u32, AT_ONCE>;
        @unroll for (var i = 0u; i < AT_ONCE; i++) {
            let line = min(first + i, LINES - 1u);
            targets[i] = place_in(line, rank) + shifts[line];
        }
        @unroll for (var i = 0u; i < AT_ONCE; i++) {
            if first + i < span.y {
                store_entry(targets[i], entry);
            }
        }
    }
    return places;
}

// The masks' memory now holds a line and an index in the block for each place.
fn gather(place: u32, word: u32) {
    if place < GATHERED {
        atomicStore(&table[place % LINES][place / LINES], word);
    }
}

fn write_gathered(rank: u32, first: u32) {
    var words: array<u32, GATHERED_ROWS>;
    var entries: array<vec2u, GATHERED_ROWS>;
    @unroll for (var i = 0u; i < GATHERED_ROWS; i++) {
        let place = i * 256u + rank;
        let word = atomicLoad(&table[place % LINES][min(place / LINES, CELLS - 1u)]);
        words[i] = select(NOTHING, word, place < GATHERED);
        entries[i] = load_entry(first + select(words[i] >> 8u, 0u, words[i] == NOTHING));
    }
    @unroll for (var i = 0u; i < GATHERED_ROWS; i++) {
        if words[i] != NOTHING {
            store_entry(i * 256u + rank + shifts[words[i] % LINES], entries[i]);
        }
    }
}

// `range` is this block's part of the input, and is not empty. The output holds `blocks` blocks.
fn scatter(thread: Thread, block: u32, blocks: u32, range: vec2u) {
    let rank = scan_rank(thread);
    var entries: array<vec2u, TURNS>;
    @unroll for (var i = 0u; i < TURNS; i++) {
        let entry = load_entry(min(range.x + i * 256u + rank, range.y - 1u));
        entries[i] = vec2u(select(EMPTY_BOX, entry.x, range.x + i * 256u + rank < range.y), entry.y);
    }
    var own = vec3u();
    if rank < params.lines {
        let line = rank * params.stride;
        own = vec3u(offsets[line + block], offsets[line + block + 1u], offsets[line + blocks]);
    }
    var place = scan_exclusive(thread, own.y - own.x).prefix;
    let shift = scan_exclusive(thread, own.z).prefix + own.x - place;
    if rank < LINES {
        shifts[rank] = shift;
    }

    var places: array<array<u32, HELD>, TURNS>;
    @unroll for (var turn = 0u; turn < TURNS; turn++) {
        let span = lines_of(entries[turn].x);
        place += make_masks(rank, span, place);
        places[turn] = place_box(rank, span, entries[turn]);
        workgroupBarrier();
    }

    @unroll for (var first = 0u; first < GATHERED; first += 256u) {
        gather(first + rank, NOTHING);
    }
    workgroupBarrier();
    @unroll for (var turn = 0u; turn < TURNS; turn++) {
        let first_line = lines_of(entries[turn].x).x;
        @unroll for (var held = 0u; held < HELD; held++) {
            gather(places[turn][held], ((turn * 256u + rank) << 8u) + first_line + held);
        }
    }
    workgroupBarrier();
    write_gathered(rank, range.x);
}
