// Restriction to level `params.level`. LANES threads sum the weighted forces and pinned areas of
// one node's children, from `forces` if ABOVE_PARTICLES and otherwise from `nodes`. One of them
// writes the sum to `nodes`. On a garment's coarsest level it writes the acceleration instead, from
// which `prolong.wgsl` starts. A sheet's weights are bilinear, and a mesh's are in `tables`.

// The children that a thread loads in one unrolled round. A mesh takes fewer, since the nodes of a
// small one have few children.
const UNROLL_ON_SHEET = 4u;
const UNROLL_ON_MESH = 2u;

var<workgroup> partial_sums: array<vec4f, BLOCK>;

// Where the finer level starts. The last two fields apply only if that level is the particles.
struct FineLevel {
    first: u32,
    first_reaction: u32,
    force_unit: f32,
}

fn child_force(fine: FineLevel, child: u32) -> vec4f {
    if ABOVE_PARTICLES { return particle_force(forces[fine.first + child], bitcast<vec4f>(forces[fine.first_reaction + child]).xyz, fine.force_unit); }
    return nodes[fine.first + child];
}

fn sum_on_sheet(g: u32, fine: FineLevel, node: u32, lane: u32) -> vec4f {
    let size = garments[g].levels[params.level].size;
    let children = garments[g].levels[params.level - 1u].size;
    let scale = grid_scale(size, children);
    let place = vec2f(vec2u(node % size.x, node / size.x));
    let reach = 1.0 / max(scale, vec2f(1e-6));
    let low = vec2u(max(ceil((place - 1.0) * reach), vec2f()));
    let high = min(vec2u((place + 1.0) * reach), children - 1u);
    var sum = vec4f();
    for (var column = low.x + lane; column <= high.x; column += LANES) {
        for (var rows = low.y; rows <= high.y; rows += UNROLL_ON_SHEET) {
            @unroll for (var k = 0u; k < UNROLL_ON_SHEET; k++) {
                let child = vec2u(column, min(rows + k, high.y));
                let weights = max(1.0 - abs(vec2f(child) * scale - place), vec2f());
                sum += f32(rows + k <= high.y) * weights.x * weights.y * child_force(fine, child.y * children.x + child.x);
            }
        }
    }
    return sum;
}

fn sum_on_mesh(g: u32, fine: FineLevel, node: u32, lane: u32) -> vec4f {
    let lists = garments[g].levels[params.level].children;
    let range = list_range(g, lists, node) + garments[g].first_word + lists.items;
    var sum = vec4f();
    for (var start = range.x + lane; start < range.y; start += UNROLL_ON_MESH * LANES) {
        @unroll for (var k = 0u; k < UNROLL_ON_MESH; k++) {
            let at = start + k * LANES;
            let link = word_at(min(at, range.y - 1u));
            sum += f32(select(0u, link & WEIGHT_MASK, at < range.y)) * child_force(fine, link >> WEIGHT_BITS);
        }
    }
    return sum / f32(WEIGHT_SUM);
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let job = job_of(group);
    let g = job.garment;
    let level = garments[g].levels[params.level];
    let count = level.size.x * level.size.y;
    let node = min(job.item + thread.local_index / LANES, count - 1u);
    let lane = thread.local_index % LANES;
    let fine = FineLevel(garments[g].levels[params.level - 1u].first_node, garments[g].first_reaction, garments[g].material.force_unit);
    let area = node_area(g, params.level, node);
    if garments[g].first_side == NONE {
        partial_sums[thread.local_index] = sum_on_sheet(g, fine, node, lane);
    } else {
        partial_sums[thread.local_index] = sum_on_mesh(g, fine, node, lane);
    }
    workgroupBarrier();
    if lane != 0u || job.item + thread.local_index / LANES >= count { return; }

    var sum = vec4f();
    @unroll for (var k = 0u; k < LANES; k++) { sum += partial_sums[thread.local_index + k]; }
    // Pinned children restrain a node like a spring. `free` is the fraction of its force that still
    // moves it, and the rest of its area counts as pinned on the next level.
    let free = 1.0 / (1.0 + level.pin_stiffness * sum.w / area);
    let is_coarsest = params.level + 1u == garments[g].level_count;
    nodes[level.first_node + node] = vec4f(sum.xyz * free * select(1.0, level.gain / area, is_coarsest), area * (1.0 - free));
}
