// A workgroup strides over tiles of items, and adds one to `bins_` for each. It calls two functions:
//
//   fn bin_(index: u32) -> u32   an item's bin; from `params.bin_count_` up, it is not counted
//   fn is_wanted_() -> bool      whether to count at all; the same in every thread
//
// Names end in an underscore, which keeps them apart from those of a user's function.

const TILE_ = WG_SIZE_ * ITEMS_;

// The lowest bins are counted here first. Any others take an atomic in storage for each item.
var<workgroup> local_: array<atomic<u32>, LOCAL_BINS_>;

fn main(thread: Thread, group: Workgroup) {
    if group.index * TILE_ >= group.items || !is_wanted_() {
        return;
    }
    let local_bins = min(params.bin_count_, LOCAL_BINS_);
    for (var bin = thread.local_index; bin < local_bins; bin += WG_SIZE_) {
        atomicStore(&local_[bin], 0u);
    }
    workgroupBarrier();

    // Tiles go from last to first. The last items of an earlier dispatch are still in the cache, and a
    // later one finds the first there.
    let tiles = (group.items + TILE_ - 1u) / TILE_;
    for (var step = group.index; step < tiles; step += group.count) {
        let start = (tiles - 1u - step) * TILE_;
        // Repeating the last item in place of a branch keeps all the loads in flight at once.
        var bins: array<u32, ITEMS_>;
        @unroll for (var row = 0u; row < ITEMS_; row++) {
            let index = start + row * WG_SIZE_ + thread.local_index;
            bins[row] = select(params.bin_count_, bin_(min(index, group.items - 1u)), index < group.items);
        }
        @unroll for (var row = 0u; row < ITEMS_; row++) {
            if bins[row] < local_bins {
                atomicAdd(&local_[bins[row]], 1u);
            } else if bins[row] < params.bin_count_ {
                atomicAdd(&bins_[bins[row]], 1u);
            }
        }
    }
    workgroupBarrier();

    for (var bin = thread.local_index; bin < local_bins; bin += WG_SIZE_) {
        let count = atomicLoad(&local_[bin]);
        if count != 0u {
            atomicAdd(&bins_[bin], count);
        }
    }
}
