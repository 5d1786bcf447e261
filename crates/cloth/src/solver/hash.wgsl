// Gives each ball the key of its cell.

fn main(thread: Thread) {
    let ball = thread.index;
    if ball >= thread.count { return; }
    let g = rest[ball].owner;
    keys[ball] = key_of(g, cell_of(g, halfway(unpack(particles[particle_of(g, ball)]))), params.cells);
}
