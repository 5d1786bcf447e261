// One thread chooses what one leaf draws: its finest level that reaches the threshold and is on the
// GPU, and the next coarser level if that has not faded out yet.
//
// Reads `leaves`, `levels`, `weights`, `threshold` and the page table `pages`. Writes the leaf's
// entry in `choices`, and its number of splats in `counts`. For every level that reaches the
// threshold, loaded or not, it raises the chunk's entry in `requests` to the level's bin.

// The sum of the two levels' opacity factors, before each is clamped to 1. With a sum of 1, a
// surface would turn translucent halfway through the cross-fade.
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
    for (var rank = select(leaf.levels, 0u, weight == CULLED); rank > 0u; rank--) {
        let level = levels[leaf.first_level + rank - 1u];
        bin = bin_of(level, weight, rank - 1u, bin);
        if bin < threshold[0] {
            break;
        }
        if level.count == 0u {
            continue;
        }
        // Many leaves share a chunk and most find its request high enough already, so a load first
        // avoids contended atomic writes.
        if atomicLoad(&requests[level.chunk]) < u32(bin) {
            atomicMax(&requests[level.chunk], u32(bin));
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
