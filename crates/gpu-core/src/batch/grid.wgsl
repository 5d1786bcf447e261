// Turns a count that the GPU wrote into the arguments of an indirect dispatch, followed by the count.
// A tile of zero means that the GPU wrote the arguments themselves, which are copied.

fn divide_up(value: u32, divisor: u32) -> u32 {
    return value / divisor + u32(value % divisor != 0u);
}

fn main(thread: Thread) {
    if params.tile == 0u {
        grids[params.record] = vec4u(counts[params.word], counts[params.word + 1u], counts[params.word + 2u], 0u);
        return;
    }
    let count = min(counts[params.word], params.max_count);
    let workgroups = divide_up(count, params.tile);
    let rows = max(divide_up(workgroups, MAX_WORKGROUPS), 1u);
    grids[params.record] = vec4u(divide_up(workgroups, rows), rows, 1u, count);
}
