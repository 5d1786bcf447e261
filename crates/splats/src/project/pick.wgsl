// A thread blends one segment of the sorted splats at the pixel `params.point`, from front to back.
//
// It reads `order`, `visible` and `projected`, and writes to `segments` the segment's transmittance
// and the splat that adds most.

fn main(thread: Thread) {
    let length = (visible[0] + SEGMENTS - 1u) / SEGMENTS;
    let end = min((thread.index + 1u) * length, visible[0]);
    var segment = Segment(1.0, 0.0, 0.0, 0u, 0u);
    for (var rank = thread.index * length; rank < end; rank++) {
        let place = order[visible[0] - 1u - rank];
        let splat = projected_load(place);
        let offset = params.point - splat.center;
        let uv = vec2f(offset.x - splat.shear * offset.y, offset.y) * splat.falloff;
        let alpha = min(MAX_ALPHA, splat_opacity(splat) * exp2(-dot(uv, uv)));
        let weight = select(0.0, alpha * segment.transmittance, alpha >= MIN_ALPHA);
        if weight > segment.weight {
            segment = Segment(segment.transmittance, weight, splat.z, 0u, place);
        }
        segment.transmittance -= weight;
    }
    let name = identify(segment.number);
    segments[thread.index] = Segment(segment.transmittance, segment.weight, segment.z, name.x, name.y);
}
