// One invocation reads a vertex from `positions` and `normals`, and returns the texels of one splat:
// a lit disc that lies in the cloth there.

const LIGHT = vec3f(0.48, 0.6, 0.64);
const ROWS_A_STRIPE = 8u;

fn texels(index: u32) -> Texels {
    let at = 3u * index;
    let center = vec3f(positions[at], positions[at + 1u], positions[at + 2u]);
    let stored = vec3f(normals[at], normals[at + 1u], normals[at + 2u]);
    // A disc looks the same from both sides. Taking the normal that faces +z keeps the rotation well defined.
    let normal = select(stored, -stored, stored.z < 0.0);
    let z_to_normal = normalize(vec4f(-normal.y, normal.x, 0.0, 1.0 + normal.z));

    let stripe = index / COLUMNS / ROWS_A_STRIPE;
    let dye = select(vec3f(0.9, 0.2, 0.15), vec3f(0.95, 0.9, 0.8), stripe % 2u == 1u);
    let color = dye * mix(0.3, 1.0, abs(dot(normal, LIGHT)));
    let packed = pack_splat(Splat(center, SPACING * vec3f(0.6, 0.6, 0.05), z_to_normal, color, 1.0));
    return Texels(packed.a, packed.b);
}
