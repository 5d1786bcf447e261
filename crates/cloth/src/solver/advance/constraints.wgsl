// The position constraints that tie a particle to the pose: pins, long-range attachments (tethers)
// and maximum distances. Provides `constrained_displacement` and `pinned_displacement`. Expects
// `garments`, `tables`, `targets` and `params.substep`.

// A target's position at the end of this substep. It is interpolated back from the end of the step,
// so that the last substep arrives exactly.
fn target_position(at: u32) -> vec3f {
    let goal = targets[at].position.xyz;
    return goal + (targets[at].old_position.xyz - goal) * params.substep.remaining;
}

// The correction that brings a particle's predicted position within `max_distance` of target `at`.
fn distance_correction(particle: Particle, at: u32, max_distance: f32) -> vec3f {
    let away = (particle.position - target_position(at)) + particle.displacement;
    return away * min(max_distance * inverse_length(away) - 1.0, 0.0);
}

fn tether_correction(g: u32, particle: Particle, tether: u32) -> vec3f {
    if tether == NO_TETHER { return vec3f(); }
    let anchor = garments[g].first_target + (tether & ((1u << ANCHOR_BITS) - 1u));
    let length = f32(tether >> ANCHOR_BITS) * garments[g].material.tether_unit + garments[g].material.tether_extra_length;
    // An anchor's own maximum distance is zero while it is pinned. Releasing it makes that huge,
    // which turns its tethers off; see `prepare/holds.wgsl`.
    return distance_correction(particle, anchor, length + targets[anchor].position.w);
}

// The displacement of unpinned particle `i`, after projecting it onto each of its tethers and then
// onto its maximum distance from the pose.
fn constrained_displacement(g: u32, i: u32, unconstrained: Particle) -> vec3f {
    var particle = unconstrained;
    particle.displacement += tether_correction(g, particle, particle.link);
    for (var rank = 0u; rank < garments[g].tables.more_tethers; rank++) {
        let tether = word_row(g, garments[g].tables.tethers, rank * garments[g].particles + i);
        particle.displacement += tether_correction(g, particle, tether);
    }
    let own_target = target_of_particle(g, i);
    if own_target != NONE {
        let at = garments[g].first_target + own_target;
        particle.displacement += distance_correction(particle, at, targets[at].position.w);
    }
    return particle.displacement;
}

// A pin moves with its target. One that the caller has grabbed or pinned has no target, and keeps
// the displacement that `prepare/holds.wgsl` gave it.
fn pinned_displacement(g: u32, pin: Particle) -> vec3f {
    if pin.link == NONE { return pin.displacement; }
    let at = garments[g].first_target + pin.link;
    return (targets[at].position - targets[at].old_position).xyz * params.substep.fraction;
}
