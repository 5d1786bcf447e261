// What restriction and prolongation share; `pattern/levels/mod.rs` describes the levels. Provides
// `particle_force`, `from_parents` and `node_area`. Expects `garments`, `tables`, `nodes` and
// `params.substep`. Level 0 is in `forces`, and the coarser levels are in `nodes`.

const WEIGHT_MASK = (1u << WEIGHT_BITS) - 1u;

// What a particle contributes to restriction. A free one gives its total force in `xyz`, with
// gravity and its reaction. A pinned one gives its area in `w`.
fn particle_force(stored: vec4i, reaction: vec3f, force_unit: f32) -> vec4f {
    let area = bitcast<f32>(stored.w);
    let force = vec3f(stored.xyz) * force_unit + area * (params.substep.gravity + reaction);
    return select(vec4f(force, 0.0), vec4f(0.0, 0.0, 0.0, -area), area < 0.0);
}

// On a sheet, the factor from grid coordinates on the level `below` to those on a level of `size`.
fn grid_scale(size: vec2u, below: vec2u) -> vec2f {
    return vec2f(size - 1u) / vec2f(max(below - 1u, vec2u(1u)));
}

// Prolongation: the acceleration of a node of `level`, interpolated from its four parents.
fn from_parents(g: u32, level: u32, node: u32) -> vec3f {
    let first = garments[g].levels[level + 1u].first_node;
    var parents: vec4u;
    var weights: vec4f;
    if garments[g].first_side == NONE {
        let below = garments[g].levels[level].size;
        let size = garments[g].levels[level + 1u].size;
        let place = vec2f(vec2u(node % below.x, node / below.x)) * grid_scale(size, below);
        let low = min(vec2u(place), size - 1u);
        let lines = vec4u(low, min(low + 1u, size - 1u));
        let shares = vec4f(1.0 - (place - vec2f(low)), place - vec2f(low));
        parents = lines.yyww * size.x + lines.xzxz;
        weights = shares.yyww * shares.xzxz;
    } else {
        let links = vector_row(g, garments[g].levels[level].parents, node);
        parents = links >> vec4u(WEIGHT_BITS);
        weights = vec4f(links & vec4u(WEIGHT_MASK)) / f32(WEIGHT_SUM);
    }
    parents += first;
    return (mat4x4f(nodes[parents.x], nodes[parents.y], nodes[parents.z], nodes[parents.w]) * weights).xyz;
}

fn node_area(g: u32, level: u32, node: u32) -> f32 {
    return bitcast<f32>(word_row(g, garments[g].levels[level].areas, node));
}
