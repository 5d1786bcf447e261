// The scale on which levels compete for the budget. `weigh.wgsl` and `choose.wgsl` share it.
//
// A level's bin is the logarithm of the error that it removes, in pixels, for each splat that it
// adds. A frame draws the levels whose bins reach a threshold. Over the FADE bins after that, the
// coarser level is drawn too, and fades out.

// The weight of a leaf that is out of view.
const UNSEEN = -0x40000000;
// The bin of a level that removes one pixel of error for each splat.
const ONE_PIXEL = BINS / 2;
// The bins from here up are for the coarsest levels, so that holes are the last resort.
const COARSEST = BINS / 4 * 3;

// `rank` counts from the leaf's finest level, and `coarser` is the bin of the next, or BINS.
fn bin_of(level: Level, weight: i32, rank: u32, coarser: i32) -> i32 {
    let bin = ONE_PIXEL + level.worth + weight;
    if coarser == BINS {
        return clamp(COARSEST + bin / 4, COARSEST, BINS - 1);
    }
    // Bins stay FADE apart, so that no more than two levels are drawn at once.
    return clamp(bin, FADE * i32(rank + 1u), min(coarser, COARSEST) - FADE);
}
