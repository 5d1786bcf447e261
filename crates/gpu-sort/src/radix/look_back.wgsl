// Finds how many keys of each digit lie in earlier tiles, while those tiles are still running.
//
// This is the decoupled look-back of Merrill and Garland (2016) with the decoupled fallback of Smith,
// Levien and Owens (2025): a workgroup waits for a bounded time, then counts the late tile itself.
// So workgroups can start in any order, though they are fastest in the order of their tiles.
//
// WGSL's atomics order nothing around them, so a status is one word that says everything: a count,
// whether it includes all earlier tiles, and the parity of the pass that wrote it. Every tile writes
// its status in every pass, so one with the other parity is not there yet.

const PARITY = 1u << 31u;
const INCLUSIVE = 1u << 30u;

// One more than the highest tile that a thread has given up on.
var<workgroup> late: atomic<u32>;
// For each digit, from a place in the ordered tile to a place in the output. A recount borrows it.
var<workgroup> offsets: array<atomic<u32>, RADIX>;

// The keys of one digit in the ordered tile.
struct Run {
    start: u32,
    count: u32,
}

fn parity() -> u32 {
    return select(PARITY, 0u, params.stage % 2u == 1u);
}

fn publish(tile: u32, digit: u32, state: u32) {
    if digit <= params.digit.z {
        store_status(tile * RADIX + digit, parity() | state);
    }
}

// The tiles below `remaining` are still to be added to `sum`.
struct Search {
    remaining: u32,
    sum: u32,
}

// Reads several tiles at a time: a read takes long enough for many more to start.
fn search(start: Search, digit: u32) -> Search {
    var found = start;
    var waits = 0u;
    while found.remaining > 0u && waits < PATIENCE {
        var states: array<u32, LOOK_BACK>;
        @unroll for (var i = 0u; i < LOOK_BACK; i++) {
            states[i] = load_status((max(found.remaining, i + 1u) - (i + 1u)) * RADIX + digit);
        }
        var ready = true;
        @unroll for (var i = 0u; i < LOOK_BACK; i++) {
            ready = ready && found.remaining > 0u && (states[i] & PARITY) == parity();
            if ready {
                found.sum += states[i] % INCLUSIVE;
                found.remaining = select(found.remaining - 1u, 0u, (states[i] & INCLUSIVE) != 0u);
            }
        }
        waits += u32(!ready);
    }
    return found;
}

// A late tile is never the last one, so it is full, and no pass writes the keys that it reads.
fn recount(tile: u32, digit: u32) -> u32 {
    atomicStore(&offsets[digit], 0u);
    workgroupBarrier();
    for (var row = 0u; row < KEYS; row++) {
        atomicAdd(&offsets[digit_of(keys_in[tile * TILE + row * RADIX + digit], params.digit)], 1u);
    }
    workgroupBarrier();
    return atomicLoad(&offsets[digit]);
}

// Every thread calls this for its own digit. It fills `offsets`, and ends with a barrier.
fn look_back(tile: u32, digit: u32, run: Run) {
    let offset = starts[params.stage * RADIX + digit] - run.start;
    var found = Search(select(0u, tile, digit <= params.digit.z), 0u);
    loop {
        found = search(found, digit);
        atomicStore(&offsets[digit], offset + found.sum);
        if found.remaining == 0u {
            publish(tile, digit, INCLUSIVE | ((found.sum + run.count) % INCLUSIVE));
        } else {
            atomicMax(&late, found.remaining);
        }
        let missing = workgroupUniformLoad(&late);
        if missing == 0u {
            break;
        }
        if digit == 0u {
            atomicStore(&late, 0u);
        }
        let late_count = recount(missing - 1u, digit);
        if found.remaining == missing {
            found = Search(missing - 1u, found.sum + late_count);
        }
    }
}
