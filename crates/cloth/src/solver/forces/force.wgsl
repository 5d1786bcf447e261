// What the force kernels of sheets and meshes share. Provides `leading_position`, `extension`,
// `drag` and `to_units`. Expects `params.substep`.
//
// Masses are areas and the time step is one, so a force is an area times a displacement. It is
// stored in fixed point, in `Material.force_unit`s, so that triangles can add theirs in any order
// and get the same bits.

// Drag along the cloth, as a fraction of that across it.
const SKIN_DRAG = 0.02;
const TAU = 6.28318531;
// In `force_unit`s. It leaves room in 32 bits to add several.
const LARGEST_FORCE = f32(1u << 29u);

// The position at which elastic forces are evaluated. Looking ahead along the velocity amounts to
// damping in proportion to the stiffness (Rayleigh damping).
fn leading_position(particle: Particle) -> vec3f {
    return particle.position + LEAD * particle.displacement;
}

// A spring's length beyond `rest`, capped so that its force fits the fixed-point range.
fn extension(material: Material, length: f32, rest: f32) -> f32 {
    return min(length - rest, material.max_extension);
}

// The change of displacement from quadratic air drag, on cloth with this `normal`. It is integrated
// implicitly, so the cloth's velocity never overshoots the wind's.
fn drag(material: Material, world_position: vec3f, displacement: vec3f, normal: vec3f) -> vec3f {
    let point = vec4f(world_position, 1.0);
    let cycles = vec2f(dot(params.substep.gust_waves[0], point), dot(params.substep.gust_waves[1], point));
    let waves = sin(TAU * (cycles - round(cycles)));
    let flow = params.substep.wind * (1.0 + params.substep.gust_strength * waves.x * waves.y) - displacement;

    let across = dot(flow, normal);
    let along = flow - across * normal;
    let rates = material.drag * vec2f(abs(across), SKIN_DRAG * length(along));
    let fractions = rates / (1.0 + rates);
    return fractions.x * across * normal + fractions.y * along;
}

fn to_units(material: Material, force: vec3f) -> vec3i {
    return vec3i(round(clamp(force / material.force_unit, vec3f(-LARGEST_FORCE), vec3f(LARGEST_FORCE))));
}
