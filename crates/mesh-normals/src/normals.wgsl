// One thread computes the normals of `VERTICES_PER_THREAD` vertices, `THREADS` apart. For each it reads
// the neighbours from `headers` and `rings` and their `positions`, and writes a unit vector to `normals`.
//
// If `INTERLEAVED`, the positions lie in the buffer of `normals` and are read through that slot.

alias Centre = vec3f;

// The edge from the central vertex to a neighbour.
struct Spoke {
    edge: vec3f,
    max_abs: f32,
}

struct Sum {
    normal: vec3f,
    // The sum of the terms' magnitudes, which scales the rounding error of `normal`.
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
    return Spoke(edge, max_abs(edge));
}

fn add_triangle(sum: Sum, a: Spoke, b: Spoke) -> Sum {
    var normal = cross(a.edge, b.edge);
    var scale = a.max_abs * b.max_abs;
    let has_area = max_abs(normal) > MIN_SINE * scale;
    if !BY_AREA {
        scale = 1.0;
        if BY_ANGLE {
            scale = angle_between(normalize(a.edge / a.max_abs), normalize(b.edge / b.max_abs));
        }
        normal = scale * normalize(normal / max_abs(normal));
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
    let first = group.index * THREADS * VERTICES_PER_THREAD + thread.local_index;
    // These loads are the ones that miss the cache, so all of them start before any is needed.
    var own_headers: array<u32, VERTICES_PER_THREAD>;
    var centres: array<Centre, VERTICES_PER_THREAD>;
    @unroll for (var i = 0u; i < VERTICES_PER_THREAD; i++) {
        let vertex = min(first + i * THREADS, thread.count - 1u);
        own_headers[i] = headers[vertex];
        centres[i] = load_centre(vertex);
    }
    @unroll for (var i = 0u; i < VERTICES_PER_THREAD; i++) {
        let vertex = first + i * THREADS;
        if vertex < thread.count {
            let sum = sum_around(vertex, own_headers[i], centres[i]);
            let normal = unit_or_zero(sum.normal, MIN_SINE * sum.scale);
            let at = params.normals_layout.x + vertex * params.normals_layout.y;
            normals[at] = normal.x;
            normals[at + 1u] = normal.y;
            normals[at + 2u] = normal.z;
        }
    }
}
