// Writes the kept keys of each span, and their indices, behind those of the spans before it.

// Holds in turn a tile's keys, those that are kept, and their indices.
var<workgroup> tile_: array<u32, TILE_>;

fn main(thread: Thread, group: Workgroup) {
    let which = span_to_scan_(group);
    let span = span_(group, which);
    let rank = scan__rank(thread);
    var written = sum_before_(thread, which);
    for (var start = span.start; start < span.end; start += TILE_) {
        @unroll for (var row = 0u; row < ITEMS_; row++) {
            let index = start + row * 256u + rank;
            tile_[row * 256u + rank] = select(params.invalid_, key_(min(index, span.end - 1u)), index < span.end);
        }
        workgroupBarrier();

        // A thread takes a run of neighbours, with a bit for each that is kept.
        var run: array<u32, ITEMS_>;
        var kept = 0u;
        @unroll for (var i = 0u; i < ITEMS_; i++) {
            run[i] = tile_[rank * ITEMS_ + i];
            kept |= u32(run[i] != params.invalid_) << i;
        }
        let scan = scan__exclusive(thread, countOneBits(kept));

        var place = scan.prefix;
        @unroll for (var i = 0u; i < ITEMS_; i++) {
            if (kept & (1u << i)) != 0u {
                tile_[place] = run[i];
                place++;
            }
        }
        workgroupBarrier();
        @unroll for (var row = 0u; row < ITEMS_; row++) {
            if row * 256u + rank < scan.total {
                keys_[written + row * 256u + rank] = tile_[row * 256u + rank];
            }
        }
        workgroupBarrier();

        place = scan.prefix;
        @unroll for (var i = 0u; i < ITEMS_; i++) {
            if (kept & (1u << i)) != 0u {
                tile_[place] = start + rank * ITEMS_ + i;
                place++;
            }
        }
        workgroupBarrier();
        @unroll for (var row = 0u; row < ITEMS_; row++) {
            if row * 256u + rank < scan.total {
                indices_[written + row * 256u + rank] = tile_[row * 256u + rank];
            }
        }
        written += scan.total;
    }
    if which == group.count - 1u && rank == 0u {
        count_[0] = written;
    }
}
