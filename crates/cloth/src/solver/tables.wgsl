// Provides the readers of the tables in `pattern/tables.rs`, and `job_of`. Expects `tables`,
// `garments` and `params.jobs`. In every shader, `g` is an index into `garments`.

fn word_at(at: u32) -> u32 {
    return tables[at / 4u][at % 4u];
}

// One workgroup's share of a dispatch; see `jobs.rs`. Thread `n` usually takes `item + n`, and
// returns if that is past the garment's last item.
struct Job {
    garment: u32,
    // The first particle, target, triangle, node or vertex within the garment, or the index of a
    // tile.
    item: u32,
}

fn job_of(group: Workgroup) -> Job {
    let at = params.jobs + 2u * group.index;
    let two_jobs = tables[at / 4u];
    let job = select(two_jobs.xy, two_jobs.zw, at % 4u == 2u);
    return Job(job.x, job.y);
}

fn word_row(g: u32, table: u32, row: u32) -> u32 {
    return word_at(garments[g].first_word + table + row);
}

fn vector_row(g: u32, table: u32, row: u32) -> vec4u {
    return tables[(garments[g].first_word + table) / 4u + row];
}

// The half-open range of rows of `lists.items` that belong to one list.
fn list_range(g: u32, lists: ListTable, list: u32) -> vec2u {
    return vec2u(word_row(g, lists.starts, list), word_row(g, lists.starts, list + 1u));
}

fn particle_of_vertex(g: u32, vertex: u32) -> u32 {
    if garments[g].tables.particle_of == NONE { return vertex; }
    return word_row(g, garments[g].tables.particle_of, vertex);
}

fn vertex_of_particle(g: u32, particle: u32) -> u32 {
    if garments[g].tables.vertex_of == NONE { return particle; }
    return word_row(g, garments[g].tables.vertex_of, particle);
}

// The target that limits a particle's distance from the pose, or `NONE`.
fn target_of_particle(g: u32, particle: u32) -> u32 {
    if garments[g].tables.target_of == NONE { return NONE; }
    return word_row(g, garments[g].tables.target_of, particle);
}

// The constant data of a target.
struct Follower {
    rest_position: vec3f,
    max_distance: f32,
    particle: u32,
}

fn follower_of_target(g: u32, index: u32) -> Follower {
    let place = bitcast<vec4f>(vector_row(g, garments[g].tables.followers, 2u * index));
    return Follower(place.xyz, place.w, vector_row(g, garments[g].tables.followers, 2u * index + 1u).x);
}

struct Skin {
    joints: vec4u,
    weights: vec4f,
}

fn skin_of_vertex(g: u32, vertex: u32) -> Skin {
    let table = garments[g].tables.joints;
    let pairs = vec2u(word_row(g, table, 2u * vertex), word_row(g, table, 2u * vertex + 1u));
    let joints = (pairs.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
    return Skin(joints, bitcast<vec4f>(vector_row(g, garments[g].tables.weights, vertex)));
}
