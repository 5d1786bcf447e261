// A two-level look-back for the scatter, in sorts of few tiles. Those tiles all start at once, so none
// finds an inclusive prefix nearby. Each tile therefore also adds its counts to the status of its group
// of `GROUP` tiles, and later tiles sum whole groups.
//
// A group's status in `status_` has the same format as a tile's. It starts with the parity that means
// "not ready". Each tile adds 1/`GROUP` of the parity bit, so the bit flips when the last tile has
// added.

// How many statuses are loaded together, to overlap their latency.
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

// Sums the earlier groups, then the earlier tiles of this tile's group. It never waits: if any status
// is not ready, it returns a search that has not begun, for the ordinary look-back.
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
