// Copies one pixel of the viewport that starts at `params.origin`: its `color` to `background`, and the
// furthest of its samples in `depth` to `occluder`. Nearer samples hide splats in the pass's depth test.

fn main(thread: Thread) {
    if any(thread.global_id.xy >= textureDimensions(occluder)) { return; }
    let at = params.origin + thread.global_id.xy;
    var furthest = textureLoad(depth, at, 0).x;
    for (var sample = 1u; sample < SAMPLES; sample++) {
        let other = textureLoad(depth, at, i32(sample)).x;
        furthest = select(max(furthest, other), min(furthest, other), REVERSE_Z);
    }
    textureStore(background, thread.global_id.xy, textureLoad(color, at, 0));
    textureStore(occluder, thread.global_id.xy, vec4f(furthest));
}
