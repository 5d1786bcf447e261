// A single-pass scan. A workgroup reads one tile through `amount`, finds the earlier tiles' sum by
// look-back in `status_`, and writes its prefix sums to `output`. The last tile writes `total_`.

// Transposes `WINDOW` rows between the striped layout, in which loads and stores coalesce, and the
// blocked layout, in which a thread scans consecutive items.
var<workgroup> cells: array<u32, WINDOW * WG_SIZE_>;
// This thread's column of the tile: first the amounts, then their running totals within the tile.
var<private> column: array<u32, ITEMS_>;

// Scans the rows from `window` on, starting at `carry`. Returns the carry for the rows after them.
fn scan_window(thread: Thread, window: u32, carry: u32) -> u32 {
    let tid = scan__rank(thread) % WG_SIZE_;
    @unroll for (var row = 0u; row < WINDOW; row++) {
        cells[row * WG_SIZE_ + tid] = column[window + row];
    }
    workgroupBarrier();

    var run: array<u32, WINDOW>;
    var sum = 0u;
    @unroll for (var i = 0u; i < WINDOW; i++) {
        run[i] = cells[tid * WINDOW + i];
        sum += run[i];
    }
    let scan = scan__exclusive(thread, sum);
    var before = carry + scan.prefix;
    @unroll for (var i = 0u; i < WINDOW; i++) {
        let after = before + run[i];
        cells[tid * WINDOW + i] = select(before, after, params.inclusive != 0u);
        before = after;
    }
    workgroupBarrier();

    @unroll for (var row = 0u; row < WINDOW; row++) {
        column[window + row] = cells[row * WG_SIZE_ + tid];
    }
    return carry + scan.total;
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= tiles_(group) {
        return;
    }
    let tile = take_tile_(thread, group, tiles_(group));
    let tid = scan__rank(thread) % WG_SIZE_;
    let first = tile * TILE_ + tid;
    let is_full = (tile + 1u) * TILE_ <= group.items;
    if is_full {
        @unroll for (var row = 0u; row < ITEMS_; row++) {
            column[row] = amount(first + row * WG_SIZE_);
        }
    } else {
        @unroll for (var row = 0u; row < ITEMS_; row++) {
            column[row] = amount_or_zero(first + row * WG_SIZE_, group.items);
        }
    }
    select_copy_(thread, tile, tiles_(group));
    var own_sum = 0u;
    @unroll for (var row = 0u; row < ITEMS_; row++) {
        own_sum += column[row];
    }
    let sum = scan__exclusive(thread, own_sum).total;
    publish_(tile, tid, channel_of(sum, tid));

    // Scanning the tile before the look-back gives earlier tiles time to publish.
    var carry = 0u;
    @unroll for (var window = 0u; window < ITEMS_; window += WINDOW) {
        carry = scan_window(thread, window, carry);
    }
    look_back_(thread, group, tid, tile, channel_of(sum, tid), 0u);

    let before = sum_before_tile();
    @unroll for (var row = 0u; row < ITEMS_; row++) {
        if is_full || first + row * WG_SIZE_ < group.items {
            output[first + row * WG_SIZE_] = before + column[row];
        }
    }
    if tile == tiles_(group) - 1u && tid == 0u {
        total_[0] = before + sum;
    }
    clear_other_copy_(thread, tile, tiles_(group));
}
