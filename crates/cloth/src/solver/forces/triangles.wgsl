// Stretch, bending and air forces on a mesh: a spring on each edge, and a dihedral-angle hinge
// between neighbouring triangles. One thread reads one triangle's `sides` and six `particles`,
// which are its corners and the wing (the opposite corner) across each side. The workgroup sums the
// forces on the corners in workgroup memory, then adds them to `forces` atomically.
//
// `pattern/levels/matrix.rs` bounds the stiffness of these forces, and must change with them.

const PI = 3.14159265;
// A hinge stiffens into a crease beyond an angle that grows with its width. This is the least such
// angle, in radians, so that a finer mesh can have finer folds.
const MIN_CREASE_ANGLE = 0.5;
// Caps a crease's stiffness relative to its triangles' stretch stiffness, or it would crush them.
const MAX_CREASE_PER_STRETCH = 0.06;

// Joins the two bytes of the rest angle; see `Side` in `pattern/triangles.rs`.
fn rest_angle(side: Side) -> f32 {
    let bits = (side.wing & ~PARTICLE_MASK) | ((side.corner >> PARTICLE_BITS) << 16u);
    return f32(bitcast<i32>(bits) >> 16u) * ANGLE_UNIT;
}

// By Heron's formula.
fn rest_area(lengths: vec3f) -> f32 {
    let half = (lengths.x + lengths.y + lengths.z) / 2.0;
    let gaps = half - lengths;
    let longest = max(lengths.x, max(lengths.y, lengths.z));
    return max(sqrt(max(half * gaps.x * gaps.y * gaps.z, 0.0)), MIN_TRIANGLE_AREA * longest * longest);
}

// A triangle in its deformed shape.
struct Face {
    normal: vec3f,
    twice_area: f32,
    min_height: f32,
}

fn face(first: vec3f, second: vec3f) -> Face {
    let normal = cross(first, second);
    let inverse = inverse_length(normal);
    let third = second - first;
    let longest = max(max(dot(first, first), dot(second, second)), max(dot(third, third), TINY));
    let twice_area = dot(normal, normal) * inverse;
    return Face(normal * inverse, twice_area, twice_area * inverseSqrt(longest));
}

// The bending moment that turns two faces towards their `rest` angle, about their shared edge
// `span`. `angular_speed` is the angle's change in a substep, which is damped.
fn moment(material: Material, span: vec3f, near: Face, far: Face, rest: f32, angular_speed: f32) -> f32 {
    let sine = dot(cross(near.normal, far.normal), span) * inverse_length(span);
    let cosine = dot(near.normal, far.normal);
    // Some GPUs have no `atan2` for a cosine of exactly zero.
    var error = atan2(sine, select(cosine, 1e-30, cosine == 0.0)) - rest;
    error -= 2.0 * PI * round(error / (2.0 * PI));
    let height = min(near.min_height, far.min_height);
    let areas = max(near.twice_area + far.twice_area, TINY);
    let coarseness = 0.5 * areas * inverse_length(span) / material.crease_width;
    let crease_angle = max(coarseness * coarseness, MIN_CREASE_ANGLE);
    let crease = min(material.crease, MAX_CREASE_PER_STRETCH * material.stretch * height * height);
    let torque = material.bending * (error + material.bending_lead * angular_speed) + crease * (error - clamp(error, -crease_angle, crease_angle));
    // A sliver turns far for a small displacement, and would be unstable at full stiffness.
    let sliver_scale = min(height / material.thin_height, 1.0);
    return torque * sliver_scale * sliver_scale * sliver_scale * 2.0 * dot(span, span) / areas;
}

// A fixed-point force, and the particle that it acts on.
struct CornerForce {
    units: vec3i,
    particle: u32,
}

// The forces on the three corners of the triangle whose sides start at `first_side`.
fn corner_forces(g: u32, first_side: u32) -> array<CornerForce, 3> {
    let first = garments[g].first_particle;
    let material = garments[g].material;

    var own_sides: array<Side, 3>;
    var corners: array<vec3f, 3>;
    var wings: array<vec3f, 3>;
    var displacements: mat3x3f;
    var wing_displacements: mat3x3f;
    @unroll for (var k = 0u; k < 3u; k++) {
        own_sides[k] = sides[garments[g].first_side + first_side + k];
        let particle = unpack(particles[first + (own_sides[k].corner & PARTICLE_MASK)]);
        corners[k] = leading_position(particle);
        displacements[k] = particle.displacement;
        let wing = unpack(particles[first + (own_sides[k].wing & PARTICLE_MASK)]);
        wings[k] = leading_position(wing);
        wing_displacements[k] = wing.displacement;
    }
    let area = rest_area(vec3f(own_sides[0].length, own_sides[1].length, own_sides[2].length));
    let near = face(corners[1] - corners[0], corners[2] - corners[0]);
    var air = vec3f();
    if material.drag > 0.0 {
        let centre = garments[g].origin.xyz + (corners[0] + corners[1] + corners[2]) / 3.0;
        air = area / 3.0 * drag(material, centre, displacements * vec3f(1.0 / 3.0), near.normal);
    }

    var totals = array(air, air, air);
    @unroll for (var k = 0u; k < 3u; k++) {
        let span = corners[(k + 1u) % 3u] - corners[k];
        let inverse = inverse_length(span);
        let length = dot(span, span) * inverse;
        let spring = material.stretch * min(area / max(own_sides[k].length * own_sides[k].length, TINY), MAX_SPRING_STIFFNESS);
        let pull = span * (spring * extension(material, length, own_sides[k].length) * inverse);
        totals[k] += pull;
        totals[(k + 1u) % 3u] -= pull;

        // The moment is a force along the normal on the corner opposite the side, balanced at the
        // side's two ends. The neighbouring triangle applies its own half. On a border the wing is
        // the side's start, so the far face has no height and the moment is zero.
        let far = face(wings[k] - corners[k], span);
        let along = span * mat2x3f(corners[(k + 2u) % 3u] - corners[k], wings[k] - corners[k]) * inverse * inverse;
        let inverse_heights = length / max(vec2f(near.twice_area, far.twice_area), vec2f(TINY));
        let side_displacement = displacements[(k + 1u) % 3u] - displacements[k];
        let rises = vec2f(
            dot(near.normal, displacements[(k + 2u) % 3u] - displacements[k] - along.x * side_displacement),
            dot(far.normal, wing_displacements[k] - displacements[k] - along.y * side_displacement),
        );
        let angular_speed = clamp(-dot(rises, inverse_heights), -1.0, 1.0);
        let lift = near.normal * (moment(material, span, near, far, rest_angle(own_sides[k]), angular_speed) * inverse_heights.x);
        totals[(k + 2u) % 3u] += lift;
        totals[(k + 1u) % 3u] -= lift * along.x;
        totals[k] -= lift * (1.0 - along.x);
    }
    var stored: array<CornerForce, 3>;
    @unroll for (var k = 0u; k < 3u; k++) { stored[k] = CornerForce(to_units(material, totals[k]), own_sides[k].corner & PARTICLE_MASK); }
    return stored;
}

// A direct-mapped table of force sums for this workgroup's particles, and the particle that owns
// each slot. A particle whose slot went to another adds straight to `forces`.
const SLOTS = 2u * BLOCK;
var<workgroup> sums: array<atomic<i32>, 3u * SLOTS>;
var<workgroup> slot_owners: array<atomic<u32>, SLOTS>;

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let local = thread.local_index;
    let first_side = 3u * (job.item + local);
    let first = garments[g].levels[0].first_node;

    let totals = corner_forces(g, min(first_side, garments[g].sides - 3u));
    @unroll for (var k = 0u; k < 3u * SLOTS / BLOCK; k++) { atomicStore(&sums[k * BLOCK + local], 0); }
    @unroll for (var k = 0u; k < 3u; k++) { atomicStore(&slot_owners[totals[k].particle % SLOTS], totals[k].particle); }
    workgroupBarrier();

    if first_side < garments[g].sides {
        @unroll for (var k = 0u; k < 3u; k++) {
            let total = totals[k];
            let slot = total.particle % SLOTS;
            if atomicLoad(&slot_owners[slot]) == total.particle {
                @unroll for (var axis = 0u; axis < 3u; axis++) { atomicAdd(&sums[3u * slot + axis], total.units[axis]); }
            } else {
                @unroll for (var axis = 0u; axis < 3u; axis++) { atomicAdd(&forces[4u * (first + total.particle) + axis], total.units[axis]); }
            }
        }
    }
    workgroupBarrier();

    @unroll for (var k = 0u; k < 3u * SLOTS / BLOCK; k++) {
        let word = k * BLOCK + local;
        let sum = atomicLoad(&sums[word]);
        if sum != 0 { atomicAdd(&forces[4u * (first + atomicLoad(&slot_owners[word / 3u])) + word % 3u], sum); }
    }
}
