// The response to a contact between surfaces. Provides `min_separation`, `with_friction` and
// `push_particles`. Expects `garments` and `corrections.wgsl`.

// Penetration is recovered gradually, since recovering it at once would throw the cloth. These are
// the fraction of a shallow overlap that a substep removes, and the most that it removes, in
// thicknesses.
const RECOVERY_RATE = 0.1;
const MAX_RECOVERY = 0.25;
// A floor on a contact's inverse effective mass, relative to its lightest particle's inverse mass.
// Without it, a contact whose weight is mostly on pins would move its free particles without limit.
const MIN_INVERSE_MASS = 0.25;

// How far apart two surfaces must move in this substep, if they start `gap` apart. It is negative
// where they may come closer.
fn min_separation(gap: f32, thickness: f32) -> f32 {
    let overlap = 1.0 - gap / thickness;
    if overlap <= 0.0 { return thickness - gap; }
    return thickness * min(overlap * (RECOVERY_RATE + overlap * overlap), MAX_RECOVERY);
}

// The change of a `relative` displacement that adds `push` along `normal`, with Coulomb friction.
fn with_friction(relative: vec3f, normal: vec3f, push: f32, friction: f32) -> vec3f {
    return push * normal - clamp_length(relative - dot(relative, normal) * normal, friction * push);
}

// Applies an impulse to four particles, so that the sum of their displacements by `weights` changes
// by up to `change`. Returns the impulse. `owners` are their garments.
//
// This is mass splitting (Tonge, Benevolenski and Voroshilov 2012): a particle's mass is divided by
// its count of `contacts` in the last iteration, so that a Jacobi step conserves momentum and does
// not overshoot. A contact counts `priority` times, so one that is about to cross gets more of the
// mass.
fn push_particles(owners: vec4u, indices: vec4u, areas: vec4f, weights: vec4f, change: vec3f, contacts: vec4f, priority: f32) -> vec3f {
    var inverse_masses: vec4f;
    @unroll for (var k = 0u; k < 4u; k++) {
        inverse_masses[k] = f32(areas[k] > 0.0) / (abs(areas[k]) * garments[owners[k]].material.density);
    }
    let max_inverse_mass = max(max(inverse_masses.x, inverse_masses.y), max(inverse_masses.z, inverse_masses.w));
    if max_inverse_mass == 0.0 { return vec3f(); }
    let inverse_effective_mass = dot(abs(weights) * inverse_masses, max(abs(contacts) / priority, vec4f(1.0)));
    let impulse = change / max(inverse_effective_mass, MIN_INVERSE_MASS * max_inverse_mass);
    @unroll for (var k = 0u; k < 4u; k++) {
        let share = weights[k] * inverse_masses[k];
        if share != 0.0 { add_correction(owners[k], indices[k], impulse * share, priority * abs(weights[k])); }
    }
    return impulse;
}
