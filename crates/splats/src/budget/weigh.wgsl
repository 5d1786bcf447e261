// Works out how much one leaf shows, and offers its levels for the budget.
//
// It reads the leaf and its `levels`, writes its place in `weights`, and adds to each bin of
// `histogram` how the frame's count changes once the threshold falls to that bin.

// A leaf whose core is out of the picture may still reach into it with its largest splats.
const LEAST_SHARE = 0.004;

fn is_in_view(leaf: Leaf) -> bool {
    var seen = true;
    @unroll
    for (var side = 0u; side < 6u; side++) {
        let plane = params.sight.planes[side];
        seen = seen && dot(plane, vec4f(leaf.middle, 1.0)) >= -dot(abs(plane.xyz), leaf.half_size);
    }
    return seen;
}

// The pixels for each unit of the leaf's area, times the share of it that is in the picture.
fn magnification(leaf: Leaf) -> f32 {
    let seen = (params.sight.matrix * vec4f(leaf.core.xyz, 1.0)).xyz;
    let radius = leaf.core.w * params.sight.scale;
    // Its near side counts for most. The other terms serve leaves beside and around the camera.
    var distance = max(max(seen.z, 0.5 * length(seen)) - 0.25 * radius, 0.25 * radius + 1e-20);
    if params.sight.orthographic != 0u {
        distance = 1.0;
    }
    let zoom = params.sight.focal / distance;
    let pixel = seen.xy * zoom + params.sight.principal_point;
    let reach = max(radius * zoom, vec2f(1.0));
    let inside = min(pixel + reach, params.sight.size) - max(pixel - reach, vec2f(0.0));
    let share = saturate(inside / (2.0 * reach));
    let scaled = zoom * params.sight.scale;
    return scaled.x * scaled.y * max(share.x * share.y, LEAST_SHARE);
}

fn main(thread: Thread) {
    if thread.index >= thread.count {
        return;
    }
    let leaf = leaves[thread.index];
    if !is_in_view(leaf) {
        weights[params.first_leaf + thread.index] = UNSEEN;
        return;
    }
    let weight = i32(log2(clamp(magnification(leaf), 1e-36, 1e36)) * STEPS_PER_OCTAVE);
    weights[params.first_leaf + thread.index] = weight;

    var bin = BINS;
    var coarser_count = 0u;
    for (var rank = leaf.levels; rank > 0u; rank--) {
        let level = levels[leaf.first_level + rank - 1u];
        bin = bin_of(level, weight, rank - 1u, bin);
        atomicAdd(&histogram[bin], level.count);
        atomicSub(&histogram[bin - FADE], coarser_count);
        coarser_count = level.count;
    }
}
