// A single thread reads a count from `counts[params.word]`. It writes to `grids[params.record]` the
// three arguments of an indirect dispatch with a workgroup for every `params.tile` items, then the count.
//
// If `params.tile` is zero, `counts` already holds the three arguments, and they are copied.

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
