// Blends one stretch of the sorted splats at one pixel, from front to back.
//
// It reads `order`, `visible` and the projected splats, and writes to `stretches` how much light
// passes and which splat shows most.

fn main(thread: Thread) {
    let length = (visible[0] + STRETCHES - 1u) / STRETCHES;
    let end = min((thread.index + 1u) * length, visible[0]);
    var stretch = Stretch(1.0, 0.0, 0.0, 0u, 0u);
    for (var rank = thread.index * length; rank < end; rank++) {
        let place = order[visible[0] - 1u - rank];
        let splat = projected_load(place);
        let offset = params.point - splat.center;
        let uv = vec2f(offset.x - splat.shear * offset.y, offset.y) * splat.falloff;
        let alpha = min(MAX_ALPHA, splat_opacity(splat) * exp2(-dot(uv, uv)));
        let weight = select(0.0, alpha * stretch.light, alpha >= MIN_ALPHA);
        if weight > stretch.weight {
            stretch = Stretch(stretch.light, weight, splat.z, 0u, place);
        }
        stretch.light -= weight;
    }
    let name = identify(stretch.number);
    stretches[thread.index] = Stretch(stretch.light, stretch.weight, stretch.z, name.x, name.y);
}
