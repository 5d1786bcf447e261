// Prolongation to level `params.level`. One thread replaces one node's restricted force in `nodes`
// by its acceleration: the level's gain times force over area, plus its parents' acceleration
// scaled by the fraction of the node that is not pinned. Areas and a mesh's weights are in
// `tables`.

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let level = garments[g].levels[params.level];
    let node = job.item + thread.local_index;
    if node >= level.size.x * level.size.y { return; }

    let per_area = nodes[level.first_node + node] / node_area(g, params.level, node);
    let acceleration = level.gain * per_area.xyz + (1.0 - per_area.w) * from_parents(g, params.level, node);
    nodes[level.first_node + node] = vec4f(acceleration, 0.0);
}
