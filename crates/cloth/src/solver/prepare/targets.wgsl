// One thread sets where one of the `targets` starts and ends this step, relative to its garment's
// origin. It starts where it last ended, and ends at its entry in `goals` under the garment's
// transform. In a step with no substeps, `params.moving` is zero and it stays.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let i = job.item + thread.local_index;
    if i >= garments[g].targets { return; }
    let at = garments[g].first_target + i;

    let transform = garments[g].transform;
    let goal = (transform * vec4f(goals[at].xyz, 0.0)).xyz + (transform[3].xyz - garments[g].origin.xyz);
    let last = targets[at].position;
    var start = vec4f((garments[g].motion * vec4f(last.xyz, 0.0)).xyz + garments[g].shift.xyz, last.w);
    if garments[g].reset == 1u { start = vec4f(goal, follower_of_target(g, i).max_distance); }
    targets[at] = Target(start, vec4f(select(start.xyz, goal, params.moving == 1u), start.w));
}
