// Provides `contact_counts`. Expects `garments` and `forces`, where the `w` of each particle's
// reaction is its contact count from the last iteration.

// The contact counts of four particles, weighted by priority. A count is negated if its particle is
// on an intersection that is being untangled.
fn contact_counts(owners: vec4u, indices: vec4u) -> vec4f {
    var counts: vec4f;
    @unroll for (var k = 0u; k < 4u; k++) {
        let g = owners[k];
        counts[k] = bitcast<f32>(forces[garments[g].first_reaction + (indices[k] - garments[g].first_particle)].w);
    }
    return counts;
}
