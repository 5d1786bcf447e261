// One thread averages the direction of rising u around one vertex, weighting triangles by angle. It
// reads `headers`, `rings`, `positions`, `uvs` and `normals`, and writes a tangent and a sign to `tangents`.
//
// `params.interleaved` says which of positions, normals and uvs lie in the buffer of `tangents`, and
// so are read through that slot.

// A vector counts as parallel to the normal if less than this fraction of it is perpendicular.
const PARALLEL_SINE = 1e-3;
// Without a direction from the UVs the tangent starts from x, or from y if the normal is this near x.
const NEAR_X = 0.9;

alias Centre = Spoke;

struct Spoke {
    position: vec3f,
    uv: vec2f,
}

// Triangles whose texture is mirrored are summed apart, or a mirror seam would cancel to nothing.
// Each `w` counts triangles.
struct Sum {
    plain: vec4f,
    mirrored: vec4f,
}

fn load_interleaved(at: u32) -> vec3f {
    return vec3f(tangents[at], tangents[at + 1u], tangents[at + 2u]);
}

fn load_position(vertex: u32) -> vec3f {
    let at = params.positions_layout.x + vertex * params.positions_layout.y;
    if params.interleaved.x != 0u {
        return load_interleaved(at);
    }
    return vec3f(positions[at], positions[at + 1u], positions[at + 2u]);
}

fn load_normal(vertex: u32) -> vec3f {
    let at = params.normals_layout.x + vertex * params.normals_layout.y;
    if params.interleaved.y != 0u {
        return load_interleaved(at);
    }
    return vec3f(normals[at], normals[at + 1u], normals[at + 2u]);
}

fn load_uv(vertex: u32) -> vec2f {
    let at = params.uvs_layout.x + vertex * params.uvs_layout.y;
    if params.interleaved.z != 0u {
        return vec2f(tangents[at], tangents[at + 1u]);
    }
    return vec2f(uvs[at], uvs[at + 1u]);
}

fn load_centre(vertex: u32) -> Spoke {
    return Spoke(load_position(vertex), load_uv(vertex));
}

fn load_spoke(centre: Spoke, vertex: u32) -> Spoke {
    return Spoke(load_position(vertex) - centre.position, load_uv(vertex) - centre.uv);
}

fn add_triangle(sum: Sum, a: Spoke, b: Spoke) -> Sum {
    let along_a = unit_or_zero(a.position, 0.0);
    let along_b = unit_or_zero(b.position, 0.0);
    let uv_area = a.uv.x * b.uv.y - a.uv.y * b.uv.x;
    let has_uv_area = abs(uv_area) > MIN_SINE * max_abs(vec3f(a.uv, 0.0)) * max_abs(vec3f(b.uv, 0.0));
    if !has_uv_area || max_abs(cross(along_a, along_b)) <= MIN_SINE {
        return sum;
    }
    let direction = unit_or_zero(a.position * b.uv.y - b.position * a.uv.y, 0.0);
    let weighted = direction * angle_between(along_a, along_b);
    if uv_area > 0.0 {
        return Sum(sum.plain + vec4f(weighted, 1.0), sum.mirrored);
    }
    return Sum(sum.plain, sum.mirrored + vec4f(-weighted, 1.0));
}

// The unit vector nearest `v` at right angles to `normal`, or zero if they are nearly parallel.
fn across(normal: vec3f, v: vec3f) -> vec3f {
    return unit_or_zero(v - normal * dot(normal, v), PARALLEL_SINE * max_abs(v));
}

fn main(thread: Thread) {
    if thread.index >= thread.count {
        return;
    }
    let sum = sum_around(thread.index, headers[thread.index], load_centre(thread.index));
    // The side with more triangles wins. That depends on the texture coordinates alone, so a mirror
    // seam does not flicker as the mesh moves.
    let mirrored = sum.mirrored.w > sum.plain.w;
    let normal = unit_or_zero(load_normal(thread.index), 0.0);
    var tangent = across(normal, select(sum.plain.xyz, sum.mirrored.xyz, mirrored));
    if max_abs(tangent) == 0.0 {
        tangent = across(normal, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(normal.x) > NEAR_X));
    }
    let at = params.tangents_layout.x + thread.index * params.tangents_layout.y;
    tangents[at] = tangent.x;
    tangents[at + 1u] = tangent.y;
    tangents[at + 2u] = tangent.z;
    tangents[at + 3u] = select(V_SIGN, -V_SIGN, mirrored);
}
