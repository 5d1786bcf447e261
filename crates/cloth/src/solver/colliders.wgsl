// Contact with capsules, planes and boxes that move during a step. A sphere is a capsule of no length.

struct Surface {
    distance: f32,
    normal: vec3f,
    // How far its turning moves the nearest point in one substep.
    swing: vec3f,
}

fn rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

// `offset` is from the centre, and `turn` is the change of the attitude in one substep.
fn capsule_surface(offset: vec3f, axis: vec3f, turn: vec3f) -> Surface {
    let along = clamp(dot(offset, axis) / max(dot(axis, axis), TINY), -1.0, 1.0);
    let outwards = offset - along * axis;
    let squared = dot(outwards, outwards);
    let scale = inverseSqrt(max(squared, TINY));
    return Surface(squared * scale, select(vec3f(0.0, 1.0, 0.0), outwards * scale, squared > TINY), along * turn);
}

fn box_surface(offset: vec3f, half_size: vec3f, attitude: vec4f, turn: vec4f) -> Surface {
    let rotation = normalize(attitude);
    let local = rotate(vec4f(-rotation.xyz, rotation.w), offset);
    let beyond = abs(local) - half_size;
    var distance = max(beyond.x, max(beyond.y, beyond.z));
    var outwards = step(vec3f(distance), beyond);
    if distance > 1e-9 {
        outwards = max(beyond, vec3f());
        distance = length(outwards);
    }
    let normal = rotate(rotation, normalize(select(outwards, -outwards, local < vec3f())));
    let spin = 2.0 * (attitude.w * turn.xyz - turn.w * attitude.xyz + cross(attitude.xyz, turn.xyz));
    return Surface(distance, normal, cross(spin / dot(attitude, attitude), offset));
}

// Whether a particle is heading into a sphere of `bounds`.
fn may_touch(scene: Scene, particle: Particle, bounds: vec4f) -> bool {
    let offset = (particle.position + particle.displacement) - (bounds.xyz - scene.origin);
    let reach = bounds.w + scene.material.thickness;
    return dot(offset, offset) <= reach * reach;
}

fn collide(scene: Scene, at: u32, free: Particle) -> Particle {
    if !may_touch(scene, free, colliders[at].bounds) { return free; }

    let sweep = colliders[at];
    let travel = sweep.center - sweep.old_center;
    let center = (sweep.center - vec4f(scene.origin, 0.0)) - travel * params.substep.remaining;
    let change = sweep.attitude - sweep.old_attitude;
    let attitude = sweep.attitude - change * params.substep.remaining;
    let turn = change * params.substep.share;
    let offset = (free.position - center.xyz) + free.displacement;

    var surface: Surface;
    if sweep.kind == CAPSULE {
        surface = capsule_surface(offset, attitude.xyz, turn.xyz);
    } else if sweep.kind == PLANE {
        let normal = normalize(attitude.xyz);
        let spin = cross(attitude.xyz, turn.xyz) / dot(attitude, attitude);
        surface = Surface(dot(offset, normal), normal, cross(spin, offset));
    } else {
        surface = box_surface(offset, sweep.half_size, attitude, turn);
    }
    let depth = center.w + scene.material.thickness - surface.distance;
    if depth <= 0.0 { return free; }

    // Only the depth that this substep made changes the velocity. Cloth that starts inside a
    // collider is set down on it, not shot out.
    let relative = free.displacement - (travel.xyz * params.substep.share + surface.swing);
    let leaving = dot(relative, surface.normal);
    let impulse = clamp(-leaving, 0.0, depth);
    let friction = grip(relative - leaving * surface.normal, scene.material.friction * impulse);
    var particle = free;
    particle.position += (depth - impulse) * surface.normal;
    particle.displacement += impulse * surface.normal - friction;
    return particle;
}
