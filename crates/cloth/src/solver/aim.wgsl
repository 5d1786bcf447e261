// Gives each target the way that it goes in this step.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    if i >= garments[g].targets { return; }
    let at = garments[g].first_target + i;

    let transform = garments[g].transform;
    let offset = transform[3].xyz - origins[g].position.xyz;
    let goal = (transform * vec4f(goals[at].xyz, 0.0)).xyz + offset;
    let carried = (garments[g].motion * vec4f(targets[at].position.xyz, 0.0)).xyz + origins[g].shift.xyz;
    let start = select(carried, goal, garments[g].reset == 1u);
    let max_distance = bitcast<f32>(look_up(g, garments[g].tables.targets, 5u * i + 1u));
    targets[at] = Target(vec4f(start, 0.0), vec4f(select(start, goal, params.moving == 1u), max_distance));
}
