// One thread measures how large one leaf is on screen, and adds its levels to the histogram from
// which `threshold.wgsl` fits the budget.
//
// Reads `leaves`, `levels` and `params.frustum`. Writes the logarithm of the leaf's magnification
// to `weights`. Adds to each bin of `histogram` the change in the frame's splat count when the
// threshold falls to that bin.

// The least fraction of a leaf that counts as visible. Even with its core sphere off screen, its
// largest splats may reach in.
const LEAST_VISIBLE_FRACTION = 0.004;

fn is_in_view(leaf: Leaf) -> bool {
    var seen = true;
    @unroll
    for (var side = 0u; side < 6u; side++) {
        let plane = params.frustum.planes[side];
        seen = seen && dot(plane, vec4f(leaf.middle, 1.0)) >= -dot(abs(plane.xyz), leaf.half_size);
    }
    return seen;
}

// Pixels covered per unit of the leaf's area, times the fraction of the leaf that is on screen.
fn magnification(leaf: Leaf) -> f32 {
    let seen = (params.frustum.matrix * vec4f(leaf.core.xyz, 1.0)).xyz;
    let radius = leaf.core.w * params.frustum.scale;
    // Measure to a little in front of the centre, since the near side is magnified most. The maxima
    // keep the distance positive for leaves beside or around the camera.
    var distance = max(max(seen.z, 0.5 * length(seen)) - 0.25 * radius, 0.25 * radius + 1e-20);
    if params.frustum.orthographic != 0u {
        distance = 1.0;
    }
    let zoom = params.frustum.focal / distance;
    let pixel = seen.xy * zoom + params.frustum.principal_point;
    let reach = max(radius * zoom, vec2f(1.0));
    let inside = min(pixel + reach, params.frustum.size) - max(pixel - reach, vec2f(0.0));
    let share = saturate(inside / (2.0 * reach));
    let scaled = zoom * params.frustum.scale;
    return scaled.x * scaled.y * max(share.x * share.y, LEAST_VISIBLE_FRACTION);
}

fn main(thread: Thread) {
    if thread.index >= thread.count {
        return;
    }
    let leaf = leaves[thread.index];
    if !is_in_view(leaf) {
        weights[params.first_leaf + thread.index] = CULLED;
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
