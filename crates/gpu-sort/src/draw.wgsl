// One thread reads the item count from `counts`, and writes the vertex and instance counts to
// `arguments`. The other three arguments stay zero.
fn main(thread: Thread) {
    let count = clamp(counts[params.word], params.count_range.x, params.count_range.y);
    let items = params.items_per_instance;
    if items == 0u {
        arguments[0] = count * params.vertices_per_item;
        arguments[1] = 1u;
    } else {
        arguments[0] = items * params.vertices_per_item;
        arguments[1] = count / items + u32(count % items != 0u);
    }
}
