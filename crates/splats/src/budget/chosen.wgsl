// Provides `find_chosen`, which maps a chosen splat's number to its leaf, virtual address and
// opacity factor. Chosen splats are numbered leaf after leaf, each leaf's finer level first.
//
// Expects `choices` from `choose.wgsl`, and `starts`, which holds each leaf's first number.

struct Chosen {
    leaf: u32,
    address: u32,
    fade: f32,
}

// A binary search of `starts`. The splat's leaf must be in `leaves.x..leaves.y`.
fn find_chosen(number: u32, leaves: vec2u) -> Chosen {
    var leaf = leaves.x;
    for (var left = leaves.y - leaves.x; left > 1u; left -= left / 2u) {
        let probe = leaf + left / 2u;
        leaf = select(leaf, probe, starts[probe] <= number);
    }
    let choice = choices[leaf];
    let offset = number - starts[leaf];
    let fades = unpack2x16unorm(choice.fades);
    if offset < choice.fine_count {
        return Chosen(leaf, choice.addresses.x + offset, fades.x);
    }
    return Chosen(leaf, choice.addresses.y + offset - choice.fine_count, fades.y);
}
