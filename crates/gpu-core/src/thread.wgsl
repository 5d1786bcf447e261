// The entry point of every kernel. It works out the ids and calls the user's `main`.
// `kernel.rs` fills in the words in capitals that end in an underscore.

struct Thread {
    index: u32,
    count: u32,
    local_index: u32,
    global_id: vec3u,
    local_id: vec3u,
}

// Apart from `Thread` because browsers judge the uniformity of a struct as a whole: a branch on
// these values may hold a barrier.
struct Workgroup {
    index: u32,
    count: u32,
    items: u32,
    id: vec3u,
    grid: vec3u,
}

// Each record is a grid and a count that the GPU wrote.
@group(0) @binding(1) var<uniform> grids_: array<vec4u, 16>;

// On DirectX 12, `num_workgroups` is wrong in an indirect dispatch unless wgpu validates its
// arguments, which a host may turn off. So such a dispatch reads its grid from a record.
fn grid_(num_workgroups: vec3u) -> vec3u {
    var grid = num_workgroups;
    if (params.counted_ == 2u && params.tile_ != 0u) || params.counted_ == 3u {
        grid = grids_[params.count_].xyz;
    }
    return grid;
}

@compute @workgroup_size(SIZE_)
fn kernel_(
    @builtin(global_invocation_id) global_id: vec3u,
    @builtin(local_invocation_id) local_id: vec3u,
    @builtin(local_invocation_index) local_index: u32,
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) num_workgroups: vec3u,
    BUILTINS_
) {
    let grid = grid_(num_workgroups);
    let launched = grid.x * grid.y * grid.z;
    var count = params.count_;
    var tiles = params.tiles_;
    if params.counted_ == 0u || params.counted_ == 3u {
        count = launched * THREADS_;
    } else if params.counted_ == 2u {
        count = grids_[params.count_].w;
        tiles = select(0u, (count - 1u) / max(params.tile_, 1u) + 1u, count != 0u);
    }
    let index = id.x + grid.x * (id.y + grid.y * id.z);
    let group = Workgroup(index, select(tiles, launched, params.tile_ == 0u), count, id, grid);
    let thread = Thread(index * THREADS_ + local_index, count, local_index, global_id, local_id);
    CALL_
}
