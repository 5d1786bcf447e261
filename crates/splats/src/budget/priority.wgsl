// Provides `bin_of`, the priority scale on which levels compete for the budget in `weigh.wgsl` and
// `choose.wgsl`. Expects `Level`, and the constants BINS and FADE.
//
// A level's bin is the logarithm of the error that it removes, in pixels, per splat that it adds. A
// leaf draws its finest level whose bin reaches the frame's threshold. While that bin is within
// FADE of the threshold, the next coarser level is drawn too, fading out.

// The weight of a leaf that is out of view.
const CULLED = -0x40000000;
// The bin of a level that removes one pixel of error for each splat.
const ONE_PIXEL = BINS / 2;
// Bins from here up are reserved for each leaf's coarsest level, so that every leaf is drawn before
// any is refined.
const COARSEST = BINS / 4 * 3;

// `rank` is 0 for the leaf's finest level. `coarser` is the bin of the next coarser level, or BINS
// if there is none.
fn bin_of(level: Level, weight: i32, rank: u32, coarser: i32) -> i32 {
    let bin = ONE_PIXEL + level.priority + weight;
    if coarser == BINS {
        return clamp(COARSEST + bin / 4, COARSEST, BINS - 1);
    }
    // Bins stay FADE apart, so that no more than two levels are drawn at once.
    return clamp(bin, FADE * i32(rank + 1u), min(coarser, COARSEST) - FADE);
}
