// Ends a substep for the particles of meshes, after `patches.wgsl`.

// The triangles whose corners are fetched together.
const AT_ONCE = 3u;

// The drag on each triangle around particle `i`, by its area.
fn drag_around(scene: Scene, i: u32, position: vec3f, flow: vec3f) -> vec3f {
    let first = garments[scene.garment].first_particle;
    let rings = garments[scene.garment].first_word + garments[scene.garment].tables.rings;
    let end = rings + words[rings + i + 1u];
    var sum = vec4f();
    for (var start = rings + words[rings + i]; start < end; start += 2u * AT_ONCE) {
        @unroll for (var k = 0u; k < AT_ONCE; k++) {
            let at = min(start + 2u * k, end - 2u);
            let near = unpack(before[first + words[at]]).position - position;
            let far = unpack(before[first + words[at + 1u]]).position - position;
            let normal = f32(start + 2u * k < end) * cross(near, far);
            sum += length(normal) * vec4f(drag(scene, flow, unit_or_zero(normal)), 1.0);
        }
    }
    return sum.xyz / max(sum.w, TINY);
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let i = job.item + thread.local_index;
    if i >= garments[job.garment].particles { return; }
    let scene = scene_of(job.garment);
    let at = garments[job.garment].first_particle + i;

    let old = unpack(before[at]);
    var particle = advance(scene, i, old);
    if particle.inverse_area != 0.0 {
        var push = vec3f();
        if scene.material.drag > 0.0 { push = drag_around(scene, i, old.position, airflow(scene, particle)); }
        particle.displacement = accelerate(scene, particle, push);
    }
    after[at] = pack(particle);
}
