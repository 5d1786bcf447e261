// Provides `identify`, which tells picking where the splat at an index of the frame came from. It
// returns (leaf, virtual address) for a splat chosen from levels, and otherwise (NO_LEAF, index).
//
// Expects `chosen.wgsl`, and the share of the frame's last object in `params.share`.

const NO_LEAF = 0xffffffffu;

fn identify(place: u32) -> vec2u {
    if params.share.is_last == 0u || place < params.share.first {
        return vec2u(NO_LEAF, place);
    }
    let chosen = find_chosen(place - params.share.first, vec2u(0u, params.share.leaves.y));
    return vec2u(chosen.leaf, chosen.address);
}
