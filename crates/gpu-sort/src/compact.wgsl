// Writes the kept keys of each span, and their indices, behind those of the spans before it.

// A bit for each item of the tile, set if it is kept. `mark_` fills it, and a row is 8 words.
var<workgroup> kept_: array<array<atomic<u32>, 8>, 32>;
// For each of those words: where its first kept item goes, and the word itself.
var<workgroup> words_: array<array<vec2u, 8>, 32>;

fn main(thread: Thread, group: Workgroup) {
    let which = span_to_scan_(group);
    let span = span_(group, which);
    let rank = scan__rank(thread);
    atomicStore(&kept_[rank / 8u][rank % 8u], 0u);
    var written = sum_before_(thread, which);
    for (var start = span.start; start < span.end; start += TILE_) {
        var keys: array<u32, ITEMS_>;
        @unroll for (var row = 0u; row < ITEMS_; row++) {
            let index = start + row * 256u + rank;
            keys[row] = select(params.invalid_key, key_(min(index, span.end - 1u)), index < span.end);
        }
        @unroll for (var row = 0u; row < ITEMS_; row++) {
            mark_(row, rank, keys[row] != params.invalid_key);
        }
        workgroupBarrier();

        let own_word = atomicExchange(&kept_[rank / 8u][rank % 8u], 0u);
        let scan = scan__exclusive(thread, countOneBits(own_word));
        words_[rank / 8u][rank % 8u] = vec2u(written + scan.prefix, own_word);
        written += scan.total;
        workgroupBarrier();

        @unroll for (var row = 0u; row < ITEMS_; row++) {
            let word = words_[row][rank / 32u];
            let place = word.x + countOneBits(word.y & ((1u << (rank % 32u)) - 1u));
            if keys[row] != params.invalid_key {
                keys_[place] = keys[row];
                indices_[place] = start + row * 256u + rank;
            }
        }
    }
    if which == group.count - 1u && rank == 0u {
        count_[0] = written;
    }
}
