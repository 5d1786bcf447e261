//! The icosahedron, and the spheres that subdividing it gives.

use std::collections::HashMap;

use glam::Vec3;

use super::{Measure, Mesh};

/// An icosahedron in the unit sphere, with each triangle split in four `subdivisions` times.
pub(crate) fn icosphere(subdivisions: u32) -> Mesh {
    (0..subdivisions).fold(icosahedron(), |mesh, _| subdivided(mesh))
}

/// The vertices are the corners of three golden rectangles, and the faces are the triples of mutual
/// neighbours.
fn icosahedron() -> Mesh {
    let golden = (1.0 + 5.0_f32.sqrt()) / 2.0;
    let rectangle = [(-1.0, golden), (1.0, golden), (-1.0, -golden), (1.0, -golden)];
    let mut positions = rectangle.map(|(x, y)| Vec3::new(x, y, 0.0).normalize()).to_vec();
    for earlier in 0..8 {
        let Vec3 { x, y, z } = positions[earlier];
        positions.push(Vec3::new(z, x, y));
    }
    let mut indices = Vec::new();
    for a in 0..12 {
        for (b, c) in (a + 1..12).flat_map(|b| (a + 1..12).map(move |c| (b, c))) {
            let [p, q, r] = [a, b, c].map(|vertex: u32| positions[vertex as usize]);
            let neighbours = p.dot(q) > 0.0 && q.dot(r) > 0.0 && r.dot(p) > 0.0;
            if neighbours && p.dot(q.cross(r)) > 0.0 {
                indices.extend([a, b, c]);
            }
        }
    }
    Mesh::new(positions, indices)
}

fn subdivided(mut mesh: Mesh) -> Mesh {
    let mut midpoints = HashMap::new();
    for &[a, b, c] in std::mem::take(&mut mesh.indices).as_chunks().0 {
        let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(from, to)| {
            *midpoints.entry((from.min(to), from.max(to))).or_insert_with(|| {
                let middle = mesh.positions[from as usize] + mesh.positions[to as usize];
                mesh.positions.push(middle.normalize());
                mesh.vertex_count() - 1
            })
        });
        mesh.indices.extend([a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca]);
    }
    mesh
}
