// For `reduce.wgsl`: a value is the smallest ordered key and its index, then the largest and its index.

const NO_INDEX = 0xffffffffu;

fn identity_() -> vec4u {
    return vec4u(0xffffffffu, NO_INDEX, 0u, NO_INDEX);
}

// Of equal keys, the one with the lower index wins.
fn combine_(a: vec4u, b: vec4u) -> vec4u {
    let smaller = b.x < a.x || (b.x == a.x && b.y < a.y);
    let larger = b.z > a.z || (b.z == a.z && b.w < a.w);
    return select(a, b, vec4(smaller, smaller, larger, larger));
}
