// Names the splat at a place of the frame: by its leaf and address if it was chosen from levels,
// and otherwise by no leaf and that place. `share` is that of the frame's last object.

fn identify(place: u32) -> vec2u {
    if params.share.is_last == 0u || place < params.share.first {
        return vec2u(0xffffffffu, place);
    }
    let chosen = find_chosen(place - params.share.first, vec2u(0u, params.share.leaves.y));
    return vec2u(chosen.leaf, chosen.address);
}
