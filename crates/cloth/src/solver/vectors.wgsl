// Provides vector arithmetic that stays finite for a zero vector. Expects nothing.

// Squared lengths are clamped to at least this before they are divided by.
const TINY = 1e-24;

fn inverse_length(vector: vec3f) -> f32 {
    return inverseSqrt(max(dot(vector, vector), TINY));
}

fn unit_or_zero(vector: vec3f) -> vec3f {
    return vector * inverse_length(vector);
}

// `vector`, shortened to `max_length` if it is longer.
fn clamp_length(vector: vec3f, max_length: f32) -> vec3f {
    return vector * min(1.0, max_length * inverse_length(vector));
}
