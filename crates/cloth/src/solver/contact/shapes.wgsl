// Signed distances to capsules, planes and boxes that move during a step. A sphere is a capsule of
// no length. Provides `shape_now`, `surface_of` and `may_touch`. Expects `colliders`, `garments`
// and `params.substep`.

// The signed distance from a point to a shape, and the outward normal at the closest point.
struct Surface {
    distance: f32,
    normal: vec3f,
    // The displacement of the closest point in one substep that comes from the shape's rotation.
    spin_displacement: vec3f,
}

fn rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

// `offset` is from the centre, `axis` is half the segment, and `turn` is its change in one substep.
fn capsule_surface(offset: vec3f, axis: vec3f, turn: vec3f) -> Surface {
    let along = clamp(dot(offset, axis) / max(dot(axis, axis), TINY), -1.0, 1.0);
    let outwards = offset - along * axis;
    let squared = dot(outwards, outwards);
    let scale = inverseSqrt(max(squared, TINY));
    return Surface(squared * scale, select(vec3f(0.0, 1.0, 0.0), outwards * scale, squared > TINY), along * turn);
}

fn box_surface(offset: vec3f, half_size: vec3f, orientation: vec4f, turn: vec4f) -> Surface {
    let rotation = normalize(orientation);
    let local = rotate(vec4f(-rotation.xyz, rotation.w), offset);
    let beyond = abs(local) - half_size;
    var distance = max(beyond.x, max(beyond.y, beyond.z));
    var outwards = step(vec3f(distance), beyond);
    if distance > 1e-9 {
        outwards = max(beyond, vec3f());
        distance = length(outwards);
    }
    let normal = rotate(rotation, normalize(select(outwards, -outwards, local < vec3f())));
    let spin = 2.0 * (orientation.w * turn.xyz - turn.w * orientation.xyz + cross(orientation.xyz, turn.xyz));
    return Surface(distance, normal, cross(spin / dot(orientation, orientation), offset));
}

// A collider at the end of this substep, relative to a garment's origin.
struct Shape {
    kind: u32,
    center: vec3f,
    radius: f32,
    // Half of a capsule's axis, a plane's normal, or a box's quaternion.
    orientation: vec4f,
    half_size: vec3f,
    // The changes of `center` and of `orientation` in one substep.
    translation: vec3f,
    turn: vec4f,
}

fn shape_now(g: u32, at: u32) -> Shape {
    let sweep = colliders[at];
    let translation = sweep.center - sweep.old_center;
    let center = (sweep.center - vec4f(garments[g].origin.xyz, 0.0)) - translation * params.substep.remaining;
    let change = sweep.orientation - sweep.old_orientation;
    let orientation = sweep.orientation - change * params.substep.remaining;
    let fraction = params.substep.fraction;
    return Shape(sweep.kind, center.xyz, center.w, orientation, sweep.half_size, translation.xyz * fraction, change * fraction);
}

// The distance from a point at `offset` from the centre. The caller subtracts the shape's radius.
fn surface_of(shape: Shape, offset: vec3f) -> Surface {
    if shape.kind == CAPSULE { return capsule_surface(offset, shape.orientation.xyz, shape.turn.xyz); }
    if shape.kind == PLANE {
        let normal = normalize(shape.orientation.xyz);
        let spin = cross(shape.orientation.xyz, shape.turn.xyz) / dot(shape.orientation, shape.orientation);
        return Surface(dot(offset, normal), normal, cross(spin, offset));
    }
    return box_surface(offset, shape.half_size, shape.orientation, shape.turn);
}

// Whether cloth within `reach` of `point` can touch the bounding sphere `bounds`.
fn may_touch(g: u32, point: vec3f, reach: f32, bounds: vec4f) -> bool {
    let offset = point - (bounds.xyz - garments[g].origin.xyz);
    let max_distance = bounds.w + garments[g].material.thickness + reach;
    return dot(offset, offset) <= max_distance * max_distance;
}
