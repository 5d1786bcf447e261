// One Jacobi iteration of contact between surfaces. For each of its `pairs`, a thread computes the
// impulse that keeps the two primitives their thickness apart at the end of the substep, with
// friction, or that moves them out of an intersection. It reads `particles` and the contact counts
// in `forces`, and adds to `corrections` and `loads`.

// The speed at which cloth is moved out from behind a surface or out of an intersection, in metres
// a second. A garment that is bound to a body has to keep up with a limb.
const RECOVERY_SPEED = 0.3;
const BOUND_RECOVERY_SPEED = 0.7;
// A limb that pinches cloth presses without limit, and its friction would drag the cloth into a
// knot. So friction fades to zero as the gap shrinks from `y` to `x` of the thickness.
const FRICTION_FADE = vec2f(0.5, 0.8);
// A bound garment does not need friction to stay on. The normal push that its friction is computed
// from is capped at this acceleration, in metres a second squared.
const BOUND_FRICTION_CAP = 2.0;
// A contact's priority is the square of its thickness over its gap, a ratio that is capped at this.
const MAX_CLOSENESS = 8.0;

fn is_bound(pair: Pair) -> bool {
    return min(garments[pair.garments.x].bound_to, garments[pair.garments.y].bound_to) != NONE;
}

// The coefficient of friction, where `relative_gap` is the gap over the thickness.
fn friction_of(pair: Pair, push: f32, relative_gap: f32) -> f32 {
    let each = vec2f(garments[pair.garments.x].material.friction, garments[pair.garments.y].material.friction);
    let cap_scale = min(BOUND_FRICTION_CAP * params.substep.seconds * params.substep.seconds / push, 1.0);
    return mean_of_cloth(pair.garments, each) * smoothstep(FRICTION_FADE.x, FRICTION_FADE.y, relative_gap) * select(1.0, cap_scale, is_bound(pair));
}

fn visit(pair: Pair) {
    let proximity = proximity_of(pair.kind, pair.particles, pair.garments);
    var normal = unit_or_zero(proximity.offset);
    var gap = proximity.distance;
    // A pair that has crossed is pushed back along the normal that it was found with.
    let crossed = has_crossed(pair, proximity);
    if crossed || pair.kind == VERTEX_BEHIND {
        normal = pair.normal;
        gap = dot(proximity.offset, normal);
    }
    let relative = proximity.displacements * proximity.weights;
    let normal_speed = dot(relative, normal);
    let thickness = full_thickness(pair.garments);

    let owners = owners_of(pair);
    let recovery = select(RECOVERY_SPEED, BOUND_RECOVERY_SPEED, is_bound(pair)) * params.substep.seconds;
    var change: vec3f;
    var priority = 1.0;
    if pair.kind == TANGLE {
        @unroll for (var k = 0u; k < 4u; k++) { atomicOr(&corrections[4u * pair.particles[k] + 3u], TANGLED_BIT); }
        let speed = pair.scale * recovery;
        change = clamp(speed - dot(relative, pair.normal), 0.0, 2.0 * speed) * pair.normal;
    } else if pair.kind == VERTEX_BEHIND {
        let push = min(thickness - gap, recovery) - normal_speed;
        if push <= 0.0 || length(proximity.overhang) > distance(proximity.positions[2], proximity.positions[3]) + abs(gap) { return; }
        change = pair.scale * push * normal;
    } else {
        let within_overhang = proximity.distance * max_overhang(proximity, thickness) * inverse_length(proximity.overhang);
        let contact_distance = max(select(min(thickness * pair.scale, within_overhang), thickness * pair.scale, crossed), 1e-9);
        // Beyond the allowed overhang, the distance that is kept shrinks, so the pair only stops a
        // crossing. Cloth that is being recovered passes through a gap of zero, where its push is
        // capped so that it is not thrown.
        let push = min(min_separation(gap, contact_distance), select(contact_distance, recovery, normal_speed > 0.5 * recovery)) - normal_speed;
        if push <= 0.0 { return; }
        change = with_friction(relative, normal, push, friction_of(pair, push, gap / contact_distance));
        let closeness = contact_distance / max(gap, contact_distance / MAX_CLOSENESS);
        priority = max(closeness * closeness, 1.0);
    }
    let counts = contact_counts(owners, pair.particles);
    if pair.kind <= EDGE_EDGE && is_in_tangle(pair, counts) { return; }
    let impulse = push_particles(owners, pair.particles, proximity.areas, proximity.weights, change, counts, priority);

    if !MEASURES_LOADS { return; }
    let body = max(pair.garments.x, pair.garments.y);
    if garments[body].kind == CLOTH { return; }
    let point = unpack(particles[pair.particles.x]).position + proximity.positions * max(proximity.weights, vec4f());
    let arm = point + (garments[pair.garments.x].origin.xyz - garments[body].transform[3].xyz);
    add_load(garments[body].first_collider, arm, select(-impulse, impulse, body == pair.garments.y));
}
