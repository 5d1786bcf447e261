// Provides `collide_with_shapes`, which projects a particle out of its garment's colliders, with
// Coulomb friction. Expects `shapes.wgsl` and `loads.wgsl`.

fn collide(g: u32, at: u32, before: Particle) -> Particle {
    if !may_touch(g, before.position + before.displacement, 0.0, colliders[at].bounds) { return before; }
    let shape = shape_now(g, at);
    let offset = (before.position - shape.center) + before.displacement;
    let surface = surface_of(shape, offset);
    let depth = shape.radius + garments[g].material.thickness - surface.distance;
    if depth <= 0.0 { return before; }

    // Only penetration from this substep changes the velocity. The rest is corrected in the
    // position alone, so that cloth that starts inside a collider is not shot out.
    let relative = before.displacement - (shape.translation + surface.spin_displacement);
    let normal_speed = dot(relative, surface.normal);
    let impulse = clamp(-normal_speed, 0.0, depth);
    let friction = clamp_length(relative - normal_speed * surface.normal, garments[g].material.friction * impulse);
    let change = impulse * surface.normal - friction;
    add_load(at, offset, change * before.area * garments[g].material.density);
    var particle = before;
    particle.position += (depth - impulse) * surface.normal;
    particle.displacement += change;
    return particle;
}

// Colliders are applied in order, so where they overlap the last one wins.
fn collide_with_shapes(g: u32, before: Particle) -> Particle {
    var particle = before;
    if may_touch(g, particle.position + particle.displacement, 0.0, garments[g].collider_bounds) {
        for (var collider = 0u; collider < garments[g].colliders; collider++) {
            particle = collide(g, garments[g].first_collider + collider, particle);
        }
    }
    return particle;
}
