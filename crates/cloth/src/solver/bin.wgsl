// Puts the balls in the order of their keys, and notes where each key's run starts and ends.

fn main(thread: Thread) {
    let i = thread.index;
    if i >= thread.count { return; }
    let ball = order[i];
    sorted[i] = Ball(halfway(unpack(particles[particle_of(rest[ball].owner, ball)])), ball);
    let key = keys[i];
    if i == 0u || keys[i - 1u] != key { cells[2u * key] = i; }
    if i + 1u == thread.count || keys[i + 1u] != key { cells[2u * key + 1u] = i + 1u; }
}
