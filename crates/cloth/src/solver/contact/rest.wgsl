// Provides `rest_of`: a particle's rest position and packed landmark distances, from the table that
// `pattern/rest.rs` builds. Expects `garments` and `tables`.

struct Rest {
    position: vec3f,
    landmarks: u32,
}

fn rest_of(g: u32, particle: u32) -> Rest {
    let row = tables[garments[g].first_rest + particle];
    return Rest(bitcast<vec3f>(row.xyz), row.w);
}
