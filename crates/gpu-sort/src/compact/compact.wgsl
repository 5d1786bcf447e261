// Single-pass compaction. A workgroup takes one tile, and writes the items that it keeps after those of
// the earlier tiles, whose number it finds by look-back in `status_`. The last tile writes the number
// kept to `total_`. Items are read and written through two functions:
//
//   fn key_(index: u32) -> u32                  `params.invalid_key` drops the item
//   fn keep_(place: u32, index: u32, key: u32)  stores an item that is kept

// A bit for each item of the tile, set if it is kept. `mark_` fills it, and a row is 8 words.
var<workgroup> kept_: array<array<atomic<u32>, 8>, 32>;
// For each of those words: how many items of the tile are kept before it, and the word itself.
var<workgroup> words_: array<array<vec2u, 8>, 32>;

// The look-back's fallback. A late tile is never the last one, so it is full.
fn recount_(thread: Thread, group: Workgroup, tile: u32) -> u32 {
    var kept = 0u;
    for (var row = 0u; row < ITEMS_; row++) {
        kept += u32(key_(tile * TILE_ + row * WG_SIZE_ + thread.local_index) != params.invalid_key);
    }
    return scan__exclusive(thread, kept).total;
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= tiles_(group) {
        return;
    }
    let tile = take_tile_(thread, group, tiles_(group));
    let tid = scan__rank(thread) % WG_SIZE_;
    let first = tile * TILE_ + tid;
    atomicStore(&kept_[tid / 8u][tid % 8u], 0u);
    workgroupBarrier();

    var keys: array<u32, ITEMS_>;
    if (tile + 1u) * TILE_ <= group.items {
        @unroll for (var row = 0u; row < ITEMS_; row++) {
            keys[row] = key_(first + row * WG_SIZE_);
        }
    } else {
        // Repeating the last item in place of a branch keeps all the loads in flight at once.
        @unroll for (var row = 0u; row < ITEMS_; row++) {
            let index = first + row * WG_SIZE_;
            keys[row] = select(params.invalid_key, key_(min(index, group.items - 1u)), index < group.items);
        }
    }
    select_copy_(thread, tile, tiles_(group));
    @unroll for (var row = 0u; row < ITEMS_; row++) {
        mark_(row, tid, keys[row] != params.invalid_key);
    }
    workgroupBarrier();

    let own_word = atomicLoad(&kept_[tid / 8u][tid % 8u]);
    let scan = scan__exclusive(thread, countOneBits(own_word));
    publish_(tile, tid, scan.total);
    words_[tid / 8u][tid % 8u] = vec2u(scan.prefix, own_word);
    look_back_(thread, group, tid, tile, scan.total, 0u);

    let before = atomicLoad(&prefix_[0]);
    @unroll for (var row = 0u; row < ITEMS_; row++) {
        let word = words_[row][tid / 32u];
        let place = before + word.x + countOneBits(word.y & ((1u << (tid % 32u)) - 1u));
        if keys[row] != params.invalid_key {
            keep_(place, first + row * WG_SIZE_, keys[row]);
        }
    }
    if tile == tiles_(group) - 1u && tid == 0u {
        total_[0] = before + scan.total;
    }
    clear_other_copy_(thread, tile, tiles_(group));
}
