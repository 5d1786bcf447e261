// Ends a substep for the particles of meshes, after `patches.wgsl`.

// The drag on each triangle around particle `i`, by its area.
fn drag_around(scene: Scene, i: u32, position: vec3f, flow: vec3f) -> vec3f {
    let first = garments[scene.garment].first_particle;
    let rings = garments[scene.garment].first_word + garments[scene.garment].tables.rings;
    let end = rings + words[rings + i + 1u];
    var sum = vec4f();
    for (var at = rings + words[rings + i]; at < end; at += 2u) {
        let normal = cross(before[first + words[at]].position - position, before[first + words[at + 1u]].position - position);
        sum += length(normal) * vec4f(drag(scene, flow, unit_or_zero(normal)), 1.0);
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

    let old = before[at];
    var particle = advance(scene, i, old);
    if particle.inverse_area != 0.0 {
        var push = vec3f();
        if scene.material.drag > 0.0 { push = drag_around(scene, i, old.position, airflow(scene, particle)); }
        particle.displacement = accelerate(scene, particle, push);
    }
    after[at] = particle;
}
