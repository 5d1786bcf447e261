// A box of bins in four bytes: the first column and row, then the last.

fn box_corners(packed: u32) -> vec4u {
    return (vec4u(packed) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
}

fn box_area(packed: u32) -> u32 {
    let corners = box_corners(packed);
    return (corners.z + 1u - corners.x) * (corners.w + 1u - corners.y);
}
