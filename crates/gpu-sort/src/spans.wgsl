// Names end in an underscore, which keeps them apart from those of a user's key function.

const TILE_ = 256u * ITEMS_;

struct Span_ {
    start: u32,
    end: u32,
}

// The items of span `index`. Spans past the last item are empty.
fn span_(group: Workgroup, index: u32) -> Span_ {
    let tiles = (group.items + TILE_ - 1u) / TILE_;
    let size = (tiles + group.count - 1u) / group.count * TILE_;
    return Span_(min(index * size, group.items), min(index * size + size, group.items));
}

// The second dispatch starts with the spans that the first one read last, which are still in cache.
fn span_to_scan_(group: Workgroup) -> u32 {
    return group.count - 1u - group.index;
}

// The sum of every span before span `index`.
fn sum_before_(thread: Thread, index: u32) -> u32 {
    var sum = 0u;
    for (var first = thread.local_index; first < index; first += 8u * 256u) {
        @unroll for (var row = 0u; row < 8u; row++) {
            let other = first + row * 256u;
            sum += select(0u, sums_[min(other, index)], other < index);
        }
    }
    return scan__exclusive(thread, sum).total;
}
