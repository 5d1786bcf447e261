// The end of a substep, for sheets and meshes alike: pins, attachments, contact, and forces.

// Drag along the cloth, as a fraction of that across it.
const SKIN_DRAG = 0.02;
const TAU = 6.28318531;

// What every particle of a garment needs, loaded once.
struct Scene {
    garment: u32,
    material: Material,
    origin: vec3f,
    first_target: u32,
    first_collider: u32,
    colliders: u32,
    collider_bounds: vec4f,
    // Whether there is more to hold a particle than its first tether.
    more_limits: bool,
}

fn scene_of(g: u32) -> Scene {
    let more_limits = garments[g].tables.more_tethers != 0u || garments[g].tables.held != NONE;
    return Scene(
        g, garments[g].material, origins[g].position.xyz, garments[g].first_target,
        garments[g].first_collider, garments[g].colliders, garments[g].collider_bounds, more_limits,
    );
}

// Where a target is at the end of this substep. After the last one it is exactly at its goal.
fn target_position(at: u32) -> vec3f {
    let goal = targets[at].position.xyz;
    return goal + (targets[at].old_position.xyz - goal) * params.substep.remaining;
}

// What brings a particle to within `most` of a target.
fn pull(particle: Particle, at: u32, most: f32) -> vec3f {
    let away = (particle.position - target_position(at)) + particle.displacement;
    return away * min(most * inverseSqrt(max(dot(away, away), TINY)) - 1.0, 0.0);
}

fn tether_pull(scene: Scene, particle: Particle, tether: u32) -> vec3f {
    if tether == NO_TETHER { return vec3f(); }
    let anchor = scene.first_target + (tether & ((1u << ANCHOR_BITS) - 1u));
    return pull(particle, anchor, f32(tether >> ANCHOR_BITS) * scene.material.tether_unit);
}

// Makes the move of particle `i`, whose constraints are done. Contact has the last word.
fn advance(scene: Scene, i: u32, projected: Particle) -> Particle {
    var particle = projected;
    if particle.inverse_area == 0.0 {
        let at = scene.first_target + particle.link;
        particle.position = target_position(at);
        particle.displacement = (targets[at].position - targets[at].old_position).xyz * params.substep.share;
        return particle;
    }
    particle.displacement += tether_pull(scene, particle, particle.link);
    if MORE_LIMITS && scene.more_limits {
        let g = scene.garment;
        for (var layer = 0u; layer < garments[g].tables.more_tethers; layer++) {
            let tether = look_up(g, garments[g].tables.tethers, layer * garments[g].particles + i);
            particle.displacement += tether_pull(scene, particle, tether);
        }
        if garments[g].tables.held != NONE {
            let held = look_up(g, garments[g].tables.held, i);
            if held != NONE {
                let at = scene.first_target + held;
                particle.displacement += pull(particle, at, targets[at].position.w);
            }
        }
    }
    if may_touch(scene, particle, scene.collider_bounds) {
        for (var collider = 0u; collider < scene.colliders; collider++) {
            particle = collide(scene, scene.first_collider + collider, particle);
        }
    }
    particle.position += particle.displacement;
    return particle;
}

// How the air moves past a particle.
fn airflow(scene: Scene, particle: Particle) -> vec3f {
    let place = vec4f(scene.origin + particle.position, 1.0);
    let cycles = vec2f(dot(params.substep.gust_waves[0], place), dot(params.substep.gust_waves[1], place));
    let waves = sin(TAU * (cycles - round(cycles)));
    return params.substep.wind * (1.0 + params.substep.gust_strength.x * waves.x * waves.y) - particle.displacement;
}

// Quadratic drag on cloth that faces along `normal`. It is implicit, so it never overshoots the air.
fn drag(scene: Scene, flow: vec3f, normal: vec3f) -> vec3f {
    let across = dot(flow, normal);
    let along = flow - across * normal;
    let rates = scene.material.drag * vec2f(abs(across), SKIN_DRAG * length(along));
    let shares = rates / (1.0 + rates);
    return shares.x * across * normal + shares.y * along;
}

// A free particle's next displacement, given what air and bending add to it.
fn accelerate(scene: Scene, particle: Particle, push: vec3f) -> vec3f {
    let displacement = particle.displacement + push;
    return displacement + (params.substep.gravity - scene.material.damping * displacement);
}
