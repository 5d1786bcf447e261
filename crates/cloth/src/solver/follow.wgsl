// Keeps each garment's origin near its particles, so that they are as precise anywhere in the world.

fn main(thread: Thread) {
    let g = thread.index;
    if g >= thread.count { return; }
    let garment = garments[g];
    let middle = unpack(particles[garment.first_particle + garment.middle]).position;
    if garment.reset == 0u && garment.teleported == 0u && length(middle) <= 2.0 * garment.extent {
        origins[g].shift = vec4f();
        return;
    }
    let old = select(origins[g].position.xyz, vec3f(), garment.reset == 1u);
    let moved = (garment.motion * vec4f(old, 1.0)).xyz;
    // Whole metres add exactly, so moving the origin does not move the cloth.
    let origin = round(moved + (garment.motion * vec4f(middle, 0.0)).xyz);
    origins[g] = Origin(vec4f(origin, 0.0), vec4f(moved - origin, 1.0));
}
