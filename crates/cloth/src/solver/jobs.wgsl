// Every workgroup works on one garment, which a table gives it.

// Below this, a squared length has no direction.
const TINY = 1e-24;

struct Job {
    garment: u32,
    // The first particle, target or vertex; or which tile or patch.
    item: u32,
}

fn job_of(group: Workgroup) -> Job {
    let at = params.jobs + 2u * group.index;
    return Job(words[at], words[at + 1u]);
}

// Entry `at` of one of the tables of garment `g`.
fn look_up(g: u32, table: u32, at: u32) -> u32 {
    return words[garments[g].first_word + table + at];
}

// The same, where an absent table maps everything to itself.
fn map_through(g: u32, table: u32, at: u32) -> u32 {
    if table == NONE { return at; }
    return look_up(g, table, at);
}

fn unit_or_zero(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), TINY));
}

// The part of a `slide` that Coulomb friction takes away, which is at most `most` long.
fn grip(slide: vec3f, most: f32) -> vec3f {
    return slide * min(1.0, most * inverseSqrt(max(dot(slide, slide), TINY)));
}
