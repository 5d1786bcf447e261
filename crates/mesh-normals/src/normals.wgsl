// Sums the triangles around each vertex. A thread takes `ROUNDS` vertices, `THREADS` apart.

alias Centre = vec3f;

struct Spoke {
    edge: vec3f,
    extent: f32,
}

struct Sum {
    normal: vec3f,
    // What the rounding error of `normal` is proportional to.
    scale: f32,
}

fn load_centre(vertex: u32) -> vec3f {
    let at = params.positions_layout.x + vertex * params.positions_layout.y;
    if INTERLEAVED {
        return vec3f(normals[at], normals[at + 1u], normals[at + 2u]);
    }
    return vec3f(positions[at], positions[at + 1u], positions[at + 2u]);
}

fn load_spoke(centre: vec3f, vertex: u32) -> Spoke {
    let edge = load_centre(vertex) - centre;
    return Spoke(edge, extent(edge));
}

fn add_triangle(sum: Sum, a: Spoke, b: Spoke) -> Sum {
    var normal = cross(a.edge, b.edge);
    var scale = a.extent * b.extent;
    let has_area = extent(normal) > FLAT * scale;
    if !BY_AREA {
        scale = 1.0;
        if BY_ANGLE {
            scale = angle_between(normalize(a.edge / a.extent), normalize(b.edge / b.extent));
        }
        normal = scale * normalize(normal / extent(normal));
    }
    if has_area {
        return Sum(sum.normal + normal, sum.scale + scale);
    }
    return sum;
}

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count {
        return;
    }
    let first = group.index * THREADS * ROUNDS + thread.local_index;
    // These loads are the ones that miss the cache, so all of them start before any is needed.
    var own_headers: array<u32, ROUNDS>;
    var centres: array<Centre, ROUNDS>;
    @unroll for (var i = 0u; i < ROUNDS; i++) {
        let vertex = min(first + i * THREADS, thread.count - 1u);
        own_headers[i] = headers[vertex];
        centres[i] = load_centre(vertex);
    }
    @unroll for (var i = 0u; i < ROUNDS; i++) {
        let vertex = first + i * THREADS;
        if vertex < thread.count {
            let sum = sum_around(vertex, own_headers[i], centres[i]);
            let normal = unit_or_zero(sum.normal, FLAT * sum.scale);
            let at = params.normals_layout.x + vertex * params.normals_layout.y;
            normals[at] = normal.x;
            normals[at + 1u] = normal.y;
            normals[at + 2u] = normal.z;
        }
    }
}
