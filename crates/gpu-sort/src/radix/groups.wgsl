// A shortcut for a sort of few tiles. They all start at once, so none finds a running total nearby.
// Each also adds its counts to those of its group of `GROUP` tiles, and later ones sum whole groups.
//
// A group's status reads like a tile's. It starts with the other parity, and each tile adds a share of
// that bit, so it turns over once all are there.

// How many statuses are read before the first is needed.
const LOADS_IN_FLIGHT = 8u;

// Each group has a row for every pass, after the tiles' rows.
fn group_index(tiles: u32, group: u32, digit: u32) -> u32 {
    return status_index_(tiles + group * MAX_PASSES + params.stage, digit);
}

fn add_to_group(tiles: u32, tile: u32, digit: u32, count: u32) {
    if has_groups(tiles) {
        atomicAdd(&status_[group_index(tiles, tile / GROUP, digit)], PARITY_ / GROUP + count);
    }
}

// Adds up the earlier groups, then the earlier tiles of this one. It does not wait: if any is missing,
// the whole search is left to the look-back.
fn sum_by_groups(tiles: u32, tile: u32, digit: u32) -> Search_ {
    let groups = tile / GROUP;
    let terms = groups + tile % GROUP;
    var sum = 0u;
    var is_ready = true;
    for (var first = 0u; first < terms; first += LOADS_IN_FLIGHT) {
        // Repeating the last term in place of a branch keeps all the loads in flight at once.
        var states: array<u32, LOADS_IN_FLIGHT>;
        @unroll for (var i = 0u; i < LOADS_IN_FLIGHT; i++) {
            let term = min(first + i, terms - 1u);
            let of_tile = status_index_(tile - terms + term, digit);
            states[i] = load_status_(select(of_tile, group_index(tiles, term, digit), term < groups));
        }
        @unroll for (var i = 0u; i < LOADS_IN_FLIGHT; i++) {
            if first + i < terms {
                is_ready &= (states[i] & PARITY_) == parity_();
                sum = select(sum, 0u, (states[i] & INCLUSIVE_) != 0u) + states[i] % INCLUSIVE_;
            }
        }
    }
    return Search_(select(tile, 0u, is_ready), select(0u, sum, is_ready), false);
}
