// A workgroup reduces one span, a contiguous range of tiles, to one value. The spans and the order of
// every operation depend only on the count. It reads, combines and writes through these functions:
//
//   fn identity_() -> Value_
//   fn combine_(first: Value_, second: Value_) -> Value_
//   fn items_(group: Workgroup) -> u32     how many values there are
//   fn load_(index: u32) -> Value_
//   fn store_(span: u32, value: Value_)
//
// Names end in an underscore, which keeps them apart from those of a user's functions.

const TILE_ = REDUCERS_ * ITEMS_;
// The threads' values are combined in a tree, four at a time. A flatter one would hold more copies of
// the user's function, over which FXC is slow.
const LEVELS_ = 4u;

var<workgroup> cells_: array<Value_, REDUCERS_>;

// The items in each span, when `count` of them are cut into at most `most` spans.
fn span_size_(count: u32, most: u32) -> u32 {
    let tiles = max((count + TILE_ - 1u) / TILE_, 1u);
    return (tiles + most - 1u) / most * TILE_;
}

// Combines this thread's items of the tile at `start`. Striped loads coalesce, but reorder the items,
// so an operator that does not commute gets consecutive items.
fn combine_items_(start: u32, end: u32, tid: u32, is_full: bool) -> Value_ {
    var items: array<Value_, ITEMS_>;
    @unroll for (var i = 0u; i < ITEMS_; i++) {
        let index = start + select(tid * ITEMS_ + i, i * REDUCERS_ + tid, COMMUTES_);
        items[i] = identity_();
        if is_full || index < end {
            items[i] = load_(index);
        }
    }
    var value = items[0];
    @unroll for (var i = 1u; i < ITEMS_; i++) {
        value = combine_(value, items[i]);
    }
    return value;
}

// Combines every thread's value in order. Only the first thread gets the result.
fn combine_threads_(tid: u32, own: Value_) -> Value_ {
    var value = own;
    cells_[tid] = value;
    @unroll for (var level = 0u; level < LEVELS_; level++) {
        const step = 1u << (2u * level);
        workgroupBarrier();
        if tid % (4u * step) == 0u {
            @unroll for (var i = 1u; i < 4u; i++) {
                if i * step < REDUCERS_ {
                    value = combine_(value, cells_[tid + i * step]);
                }
            }
            cells_[tid] = value;
        }
    }
    workgroupBarrier();
    return value;
}

fn main(thread: Thread, group: Workgroup) {
    let count = items_(group);
    let size = span_size_(count, SPANS_);
    // Workgroup 0 always runs, so that an empty input stores the identity.
    if group.index > 0u && group.index * size >= count {
        return;
    }
    let end = min(group.index * size + size, count);
    let tid = thread.local_index;
    var value = identity_();
    for (var start = group.index * size; start < end; start += TILE_) {
        var part: Value_;
        if start + TILE_ <= end {
            part = combine_items_(start, end, tid, true);
        } else {
            part = combine_items_(start, end, tid, false);
        }
        if !COMMUTES_ {
            part = combine_threads_(tid, part);
        }
        value = combine_(value, part);
    }
    if COMMUTES_ {
        value = combine_threads_(tid, value);
    }
    if tid == 0u {
        store_(group.index, value);
    }
}
