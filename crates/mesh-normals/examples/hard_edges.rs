//! Gives a cube of eight vertices hard edges, on the CPU.

use mesh_normals::gpu_core::glam::Vec3;
use mesh_normals::{Creases, Topology, Weighting, vertex_normals};

fn main() -> mesh_normals::Result<()> {
    let corner = |bits: u8| Vec3::from([0, 1, 2].map(|axis| f32::from(bits >> axis & 1)));
    let positions: Vec<_> = (0..8).map(corner).collect();
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let indices = faces.map(|[a, b, c, d]: [u16; 4]| [a, b, c, a, c, d]).concat();

    let creases = Creases::new(&Topology::new(8, &indices)?, &positions, 30_f32.to_radians())?;
    let positions = creases.split(&positions)?;
    let normals = vertex_normals(creases.topology(), &positions, Weighting::Area)?;

    assert_eq!(positions.len(), 24);
    assert!(normals.iter().all(|normal| normal.abs().max_element() > 0.9999));
    println!("{} vertices, with the indices {:?}", positions.len(), creases.topology().indices());
    Ok(())
}
