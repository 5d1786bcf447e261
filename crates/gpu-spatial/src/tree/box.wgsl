// Provides `Box`, its operations, and `load_box`. Expects `coordinates.wgsl`, and the slot `boxes`:
// `Aabb`s read as two `vec4u`s each, so that NaNs can be detected in their bits.

struct Box { low: vec3f, high: vec3f }

// The identity of `box_union`.
const EMPTY = Box(vec3f(MAX_COORDINATE_), vec3f(-MAX_COORDINATE_));

fn is_empty(box: Box) -> bool {
    return any(box.low > box.high);
}

fn box_union(a: Box, b: Box) -> Box {
    return Box(min(a.low, b.low), max(a.high, b.high));
}

// Loads a box with its coordinates clamped. Gives `EMPTY` if the box has `low` above `high` or a
// NaN, or if `exists` is false. There is no branch, so that a thread's loads are in flight
// together.
fn load_box(index: u32, exists: bool) -> Box {
    let low = boxes[2u * index].xyz;
    let high = boxes[2u * index + 1u].xyz;
    let box = Box(clamp_coordinates_(low), clamp_coordinates_(high));
    let empty = !exists | has_nan_(low) | has_nan_(high) | is_empty(box);
    return Box(select(box.low, EMPTY.low, empty), select(box.high, EMPTY.high, empty));
}

fn center(box: Box) -> vec3f {
    return 0.5 * (box.low + box.high);
}
