//! Morphs a flat sheet into waves in a compute shader, then recomputes its normals and tangents,
//! all in one interleaved vertex buffer.

use mesh_normals::gpu_core::glam::{Vec2, Vec3, Vec4};
use mesh_normals::gpu_core::{Buffer, Gpu, Kernel, Shader};
use mesh_normals::{
    Attribute, Normals, NormalsOptions, Table, Tangents, TangentsOptions, Topology,
};

const SIDE: u32 = 128;
/// A vertex is a position, a normal, a texture coordinate and a tangent.
const FLOATS: u32 = 3 + 3 + 2 + 4;

const MORPH: &str = "
fn main(thread: Thread) {
    if thread.index >= thread.count { return; }
    let position = mix(flat[thread.index], wavy[thread.index], params.weight);
    for (var axis = 0u; axis < 3u; axis++) {
        vertices[thread.index * FLOATS + axis] = position[axis];
    }
}";

#[tokio::main(flavor = "current_thread")]
async fn main() -> mesh_normals::Result<()> {
    let gpu = Gpu::new().await?;

    let uv = |vertex| Vec2::new((vertex % SIDE) as f32, (vertex / SIDE) as f32) / SIDE as f32;
    let uvs: Vec<_> = (0..SIDE * SIDE).map(uv).collect();
    let cells = (0..SIDE * (SIDE - 1)).filter(|a| a % SIDE != SIDE - 1);
    let indices: Vec<_> =
        cells.flat_map(|a| [a, a + 1, a + SIDE, a + 1, a + SIDE + 1, a + SIDE]).collect();
    let pose = |label, height: f32| {
        let point = |uv: &Vec2| Vec4::new(uv.x, uv.y, height * (10.0 * uv.x).sin(), 1.0);
        Buffer::from_slice(&gpu, label, &uvs.iter().map(point).collect::<Vec<_>>())
    };
    let (flat, wavy) = (pose("flat", 0.0)?, pose("wavy", 0.1)?);
    let vertex = |uv: &Vec2| [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, uv.x, uv.y, 0.0, 0.0, 0.0, 0.0];
    let floats: Vec<_> = uvs.iter().flat_map(vertex).collect();
    let vertices = Buffer::from_slice(&gpu, "vertices", &floats)?;

    let morph = Shader::new("morph", MORPH)
        .constant("FLOATS", FLOATS)
        .read::<Vec4>("flat")
        .read::<Vec4>("wavy")
        .write::<f32>("vertices")
        .param::<f32>("weight");
    let morph = Kernel::new(&gpu, &morph)?;
    let normals = Normals::new(&gpu, &NormalsOptions::default())?;
    let tangents = Tangents::new(&gpu, &TangentsOptions::default())?;
    let table = Table::new(&gpu, &Topology::new(SIDE * SIDE, &indices)?)?;
    let [position, normal, uv, tangent] =
        [0, 12, 24, 32].map(|offset| Attribute::new(&vertices, offset, 4 * u64::from(FLOATS)));

    for weight in [0.0_f32, 0.5, 1.0] {
        gpu.submit(|batch| {
            morph.dispatch(
                batch,
                SIDE * SIDE,
                &[("flat", &flat), ("wavy", &wavy), ("vertices", &vertices), ("weight", &weight)],
            )?;
            normals.compute(batch, &table, position, normal)?;
            tangents.compute(batch, &table, position, normal, uv, tangent)
        })?;

        // An engine would draw from `vertices.raw()` now. This checks one vertex against calculus.
        let first = (SIDE * SIDE / 2 + 40) * FLOATS;
        let vertex = vertices.read(first..first + FLOATS).await?;
        let (normal, tangent) = (Vec3::from_slice(&vertex[3..]), Vec3::from_slice(&vertex[8..]));
        let slope = weight * (10.0 * vertex[0]).cos();
        assert!(normal.distance(Vec3::new(-slope, 0.0, 1.0).normalize()) < 0.01);
        assert!(tangent.distance(Vec3::new(1.0, 0.0, slope).normalize()) < 0.01);
        println!("weight {weight:.1}: normal {normal:.3}, tangent {tangent:.3}");
    }
    Ok(())
}
