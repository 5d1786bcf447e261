// Provides `integrate`, the position update that ends a substep. Expects `constraints.wgsl`.

fn integrate(g: u32, particle: Particle) -> Particle {
    var moved = particle;
    moved.position += particle.displacement;
    // A pin is set to its target, so that rounding errors do not add up.
    if is_pinned(particle) && particle.link != NONE {
        moved.position = target_position(garments[g].first_target + particle.link);
    }
    return moved;
}
