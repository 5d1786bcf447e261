// The entry point of every kernel. One thread reads the header of `params`, and `grids_` if the GPU
// sized the dispatch. It builds a `Thread` and a `Workgroup` from them and calls the user's `main`.
//
// `kernel.rs` fills in the workgroup's size, its number of threads, extra built-in values and the call.

// The values of `params.count_source_`, which `CountSource` in `dispatch.rs` describes. For the last
// two, `params.count_` is the index of a record in `grids_`. Otherwise it is the count.
const FROM_DIRECT_GRID_ = 0u;
const FROM_CPU_ = 1u;
const FROM_GPU_ = 2u;
const FROM_INDIRECT_GRID_ = 3u;

struct Thread {
    index: u32,
    count: u32,
    local_index: u32,
    global_id: vec3u,
    local_id: vec3u,
}

// The values that are uniform in a workgroup, so that a branch on them may hold a barrier. They are
// kept out of `Thread` because browsers analyse the uniformity of a struct as a whole.
struct Workgroup {
    index: u32,
    count: u32,
    items: u32,
    id: vec3u,
    grid: vec3u,
}

// Each record is a grid in `xyz` and a count in `w`, written by `grid.wgsl`.
@group(0) @binding(1) var<uniform> grids_: array<vec4u, 16>;

// On DirectX 12, `num_workgroups` is wrong in an indirect dispatch unless wgpu validates its
// arguments, which a host may turn off. So such a dispatch reads its grid from a record.
fn grid_(num_workgroups: vec3u) -> vec3u {
    var grid = num_workgroups;
    if (params.count_source_ == FROM_GPU_ && params.tile_ != 0u) || params.count_source_ == FROM_INDIRECT_GRID_ {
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
    if params.count_source_ == FROM_DIRECT_GRID_ || params.count_source_ == FROM_INDIRECT_GRID_ {
        count = launched * THREADS_;
    } else if params.count_source_ == FROM_GPU_ {
        count = grids_[params.count_].w;
        tiles = select(0u, (count - 1u) / max(params.tile_, 1u) + 1u, count != 0u);
    }
    let index = id.x + grid.x * (id.y + grid.y * id.z);
    let group = Workgroup(index, select(tiles, launched, params.tile_ == 0u), count, id, grid);
    let thread = Thread(index * THREADS_ + local_index, count, local_index, global_id, local_id);
    CALL_
}
