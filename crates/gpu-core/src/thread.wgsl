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

// Its last word is the count, from the parameters' header or from the buffer of grids.
@group(0) @binding(1) var<uniform> counted_: vec4u;

@compute @workgroup_size(SIZE_)
fn kernel_(
    @builtin(global_invocation_id) global_id: vec3u,
    @builtin(local_invocation_id) local_id: vec3u,
    @builtin(local_invocation_index) local_index: u32,
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    BUILTINS_
) {
    let tile = params.shape_.x;
    let launched = grid.x * grid.y * grid.z;
    let count = select(launched * THREADS_, counted_.w, params.shape_.y != 0u);
    let tiles = select(0u, (count - 1u) / max(tile, 1u) + 1u, count != 0u);
    let index = id.x + grid.x * (id.y + grid.y * id.z);
    let group = Workgroup(index, select(tiles, launched, tile == 0u), count, id, grid);
    let thread = Thread(index * THREADS_ + local_index, count, local_index, global_id, local_id);
    CALL_
}
