// Provides `add_correction`. Expects `garments`, and `corrections` as atomic words.
//
// Contacts are solved by Jacobi iteration. Each adds to the corrections of its particles, in fixed
// point so that the order does not matter, and `apply_corrections.wgsl` applies the sums. A
// particle has four words: x, y and z in CORRECTION_UNITs, and its contact count in CONTACT_UNITs,
// with TANGLED_BIT above.

// In CORRECTION_UNITs. It leaves room in 32 bits to add several.
const LARGEST_CORRECTION = f32(1u << 27u);

// `count` is added to the particle's contact count: its weight in the contact, times the contact's
// priority.
fn add_correction(g: u32, particle: u32, change: vec3f, count: f32) {
    let units = change / (garments[g].material.spacing * CORRECTION_UNIT);
    let fixed = vec3i(round(clamp(units, vec3f(-LARGEST_CORRECTION), vec3f(LARGEST_CORRECTION))));
    atomicAdd(&corrections[4u * particle], fixed.x);
    atomicAdd(&corrections[4u * particle + 1u], fixed.y);
    atomicAdd(&corrections[4u * particle + 2u], fixed.z);
    atomicAdd(&corrections[4u * particle + 3u], i32(ceil(count / CONTACT_UNIT)));
}
