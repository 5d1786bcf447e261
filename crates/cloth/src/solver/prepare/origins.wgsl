// One thread keeps one garment's floating origin near its `particles`, so that positions are
// equally precise anywhere in the world. It moves the entry in `origins` after a reset or a
// teleport, or once the middle particle is far from it. It writes `origin` and `shift` in
// `garments`, which `targets.wgsl` and `carry.wgsl` then apply.

// How far the middle particle may be from the origin, in extents of the garment.
const MAX_ORIGIN_DISTANCE = 2.0;

fn main(thread: Thread) {
    let g = thread.index;
    if g >= thread.count { return; }
    let slot = garments[g].origin_slot;
    let middle = unpack(particles[garments[g].first_particle + garments[g].middle]).position;
    if garments[g].reset == 1u || garments[g].teleported == 1u || length(middle) > MAX_ORIGIN_DISTANCE * garments[g].extent {
        let old = select(origins[slot].xyz, vec3f(), garments[g].reset == 1u);
        let moved = (garments[g].motion * vec4f(old, 1.0)).xyz;
        // Whole metres add exactly, so moving the origin does not move the cloth.
        let origin = round(moved + (garments[g].motion * vec4f(middle, 0.0)).xyz);
        origins[slot] = vec4f(origin, 0.0);
        garments[g].shift = vec4f(moved - origin, 1.0);
    }
    garments[g].origin = origins[slot];
}
