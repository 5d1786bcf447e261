// Prepares the second sort of a build. Thread `i` reads the item `order[i]` and its group from
// `groups`, and writes that group to `keys[i]`.

fn main(thread: Thread) {
    if thread.index >= thread.count { return; }
    keys[thread.index] = group_of(order[thread.index]);
}
