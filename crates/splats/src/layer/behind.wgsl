// One thread copies one pixel of the meshes that the splats will cover, from the viewport that
// starts at `params.origin`.
//
// Reads `color` and every sample of `depth`. Writes the colour to `background`, and the furthest
// depth to `occluder`. Nearer samples hide the splats later, in the pass's own depth test.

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
