// Chooses what one leaf draws: its finest level that reaches the threshold and is on the GPU, and
// the next coarser one if that has not faded out yet.
//
// It reads the leaf's weight, `levels` and `pages`, and writes its places in `choices` and `counts`.
// It raises `wants` for the chunk of every level that reaches the threshold, there or not.

// The two fades add up to this, which keeps a surface opaque while its levels change places.
const FADE_GAIN = 1.5;

fn main(thread: Thread) {
    if thread.index >= thread.count {
        return;
    }
    let leaf = leaves[thread.index];
    let place = params.first_leaf + thread.index;
    let weight = weights[place];
    var fine = Level();
    var coarse = Level();
    var progress = 1.0;
    var bin = BINS;
    for (var rank = select(leaf.levels, 0u, weight == UNSEEN); rank > 0u; rank--) {
        let level = levels[leaf.first_level + rank - 1u];
        bin = bin_of(level, weight, rank - 1u, bin);
        if bin < threshold[0] {
            break;
        }
        if level.count == 0u {
            continue;
        }
        // Most leaves find it high enough already, and a load is cheaper than a queue of writes.
        if atomicLoad(&wants[level.chunk]) < u32(bin) {
            atomicMax(&wants[level.chunk], u32(bin));
        }
        if pages[level.address / PAGE] != ABSENT {
            coarse = fine;
            fine = level;
            progress = f32(bin - threshold[0] + 1) / f32(FADE + 1);
            if bin - FADE >= threshold[0] || rank == leaf.levels {
                coarse = Level();
                progress = 1.0;
            }
        }
    }
    let fades = saturate(FADE_GAIN * vec2f(progress, 1.0 - progress));
    choices[place] = Choice(vec2u(fine.address, coarse.address), fine.count, pack2x16unorm(fades));
    counts[place] = fine.count + coarse.count;
}
