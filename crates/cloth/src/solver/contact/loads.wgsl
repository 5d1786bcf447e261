// Provides `add_load`, which sums the force and torque of cloth on each collider and body. It does
// nothing unless MEASURES_LOADS. Expects `params.substep`, and `loads` as atomic words.

const TWO_TO_THE_32 = 4294967296.0;
// Keeps the whole part of a value within an `i32`.
const MAX_LOAD = 1e9;
// The torque follows the three numbers of the force.
const FIRST_TORQUE_WORD = 6u;

// Adds to a 32.32 fixed-point number, low word first. Any order of additions gives the same bits.
fn add_fixed(at: u32, value: f32) {
    let size = min(abs(value), MAX_LOAD);
    var words = vec2u(u32(fract(size) * TWO_TO_THE_32), u32(size));
    if value < 0.0 { words = vec2u(0u - words.x, ~words.y + u32(words.x == 0u)); }
    let carry = u32(atomicAdd(&loads[at], words.x) + words.x < words.x);
    if words.y + carry != 0u { atomicAdd(&loads[at + 1u], words.y + carry); }
}

// Adds the reaction to an `impulse` on cloth, in mass times displacement, that acts at `arm` from
// the centre of the collider or body.
fn add_load(slot: u32, arm: vec3f, impulse: vec3f) {
    if !MEASURES_LOADS { return; }
    let force = -impulse * params.substep.impulse_to_force;
    let torque = cross(arm, force);
    @unroll for (var axis = 0u; axis < 3u; axis++) {
        add_fixed(LOAD_WORDS * slot + 2u * axis, force[axis]);
        add_fixed(LOAD_WORDS * slot + 2u * axis + FIRST_TORQUE_WORD, torque[axis]);
    }
}
