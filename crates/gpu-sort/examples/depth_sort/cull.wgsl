// The key function: returns the depth key of one of `particles`, or all ones if it is out of view. The
// camera is at the origin and looks along +z, with a 90° field of view.

fn key(index: u32) -> u32 {
    let particle = particles[index];
    let reach = abs(particle.position.xy) - particle.radius;
    if particle.position.z < 0.1 || max(reach.x, reach.y) > particle.position.z {
        return 0xffffffffu;
    }
    return key_from_f32(particle.position.z);
}
