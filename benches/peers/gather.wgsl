// The plain vertex-to-triangle gather in WGSL.

fn corner(at: u32) -> vec3f {
    let first = 3u * indices[at];
    return vec3f(positions[first], positions[first + 1u], positions[first + 2u]);
}

fn main(thread: Thread) {
    let vertex = thread.index;
    if vertex >= thread.count {
        return;
    }
    var sum = vec3f();
    let end = starts[vertex + 1u];
    for (var at = starts[vertex]; at < end; at++) {
        let first = 3u * triangles[at];
        let origin = corner(first);
        sum += cross(corner(first + 1u) - origin, corner(first + 2u) - origin);
    }
    let normal = select(sum, normalize(sum), dot(sum, sum) > 0.0);
    normals[3u * vertex] = normal.x;
    normals[3u * vertex + 1u] = normal.y;
    normals[3u * vertex + 2u] = normal.z;
}
