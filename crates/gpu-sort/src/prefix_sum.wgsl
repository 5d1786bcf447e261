// Scans each span. `amount_` reads the input, which may be the output.

// Memory is fastest a row at a time, while a thread scans a run of neighbours. This turns one into
// the other and back.
var<workgroup> tile: array<u32, TILE_>;

fn main(thread: Thread, group: Workgroup) {
    let which = span_to_scan_(group);
    let span = span_(group, which);
    let rank = scan__rank(thread);
    var carry = sum_before_(thread, which);
    for (var start = span.start; start < span.end; start += TILE_) {
        @unroll for (var row = 0u; row < ITEMS_; row++) {
            let index = start + row * 256u + rank;
            tile[row * 256u + rank] = select(0u, amount_(min(index, span.end - 1u)), index < span.end);
        }
        workgroupBarrier();

        var run: array<u32, ITEMS_>;
        var sum = 0u;
        @unroll for (var i = 0u; i < ITEMS_; i++) {
            run[i] = tile[rank * ITEMS_ + i];
            sum += run[i];
        }
        let scan = scan__exclusive(thread, sum);
        var before = carry + scan.prefix;
        @unroll for (var i = 0u; i < ITEMS_; i++) {
            let after = before + run[i];
            tile[rank * ITEMS_ + i] = select(before, after, params.inclusive != 0u);
            before = after;
        }
        carry += scan.total;
        workgroupBarrier();

        @unroll for (var row = 0u; row < ITEMS_; row++) {
            let index = start + row * 256u + rank;
            if index < span.end {
                output[index] = tile[row * 256u + rank];
            }
        }
    }
    if which == group.count - 1u && rank == 0u {
        total[0] = carry;
    }
}
