//! The meshes of the race, and the vertex-to-triangle table that the plain gather reads.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use glam::Vec3;

pub(crate) struct Mesh {
    pub(crate) positions: Vec<Vec3>,
    pub(crate) indices: Vec<u32>,
}

impl Mesh {
    /// A rippled square of `side` by `side` vertices, row by row.
    pub(crate) fn grid(side: u32) -> Self {
        let along: Vec<_> = (0..side).map(|at| at as f32 / side as f32).collect();
        let waves: Vec<_> = along.iter().map(|&t| (t, 0.2 * (25.0 * t).sin())).collect();
        let row = |&(y, v): &(f32, f32)| waves.iter().map(move |&(x, u)| Vec3::new(x, y, u * v));
        let mut indices = Vec::with_capacity(6 * along.len() * along.len());
        for a in (0..side * (side - 1)).filter(|a| a % side != side - 1) {
            indices.extend([a, a + 1, a + side, a + 1, a + side + 1, a + side]);
        }
        Self { positions: waves.iter().flat_map(row).collect(), indices }
    }

    /// Reads an OBJ file as plain as the bunny's: only `v x y z` and `f a b c`.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut mesh = Self { positions: Vec::new(), indices: Vec::new() };
        for line in std::fs::read_to_string(path)?.lines() {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["v", x, y, z] => {
                    mesh.positions.push(Vec3::new(x.parse()?, y.parse()?, z.parse()?))
                }
                ["f", a, b, c] => {
                    for corner in [a, b, c] {
                        mesh.indices
                            .push(corner.parse::<u32>()?.checked_sub(1).context("index 0")?);
                    }
                }
                _ => {}
            }
        }
        Ok(mesh)
    }

    pub(crate) fn vertex_count(&self) -> u32 {
        self.positions.len().try_into().expect("no mesh here is that large")
    }

    /// Splits each triangle in four. Midpoints follow the old vertices, in the order first met.
    pub(crate) fn subdivided(mut self) -> Self {
        let mut midpoints = HashMap::with_capacity(self.indices.len() / 2);
        for &[a, b, c] in std::mem::take(&mut self.indices).as_chunks().0 {
            let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(p, q)| {
                *midpoints.entry(u64::from(p.min(q)) << 32 | u64::from(p.max(q))).or_insert_with(
                    || {
                        let [p, q] = [p, q].map(|end| self.positions[end as usize]);
                        self.positions.push(p.midpoint(q));
                        self.vertex_count() - 1
                    },
                )
            });
            self.indices.extend([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca]);
        }
        self
    }

    /// The same surface with its vertices in a random order, the same one every time.
    pub(crate) fn shuffled(mut self) -> Self {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

        let mut order: Vec<u32> = (0..self.vertex_count()).collect();
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        order.sort_by_cached_key(|vertex| hasher.hash_one(vertex));
        for (&place, position) in order.iter().zip(self.positions.clone()) {
            self.positions[place as usize] = position;
        }
        self.indices.iter_mut().for_each(|vertex| *vertex = order[*vertex as usize]);
        self
    }

    /// Where each vertex's triangles start, with one more entry for the end, and those triangles.
    pub(crate) fn adjacency(&self) -> [Vec<u32>; 2] {
        let mut starts = vec![0; self.positions.len() + 2];
        self.indices.iter().for_each(|&vertex| starts[vertex as usize + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut triangles = vec![0; self.indices.len()];
        for (corner, &vertex) in (0..).zip(&self.indices) {
            let next: &mut u32 = &mut starts[vertex as usize + 1];
            triangles[*next as usize] = corner / 3;
            *next += 1;
        }
        starts.pop();
        [starts, triangles]
    }

    /// The usual CPU method: add each triangle's cross product to its corners, then normalise.
    pub(crate) fn scatter_normals(&self, normals: &mut [Vec3]) {
        normals.fill(Vec3::ZERO);
        for corners in self.indices.as_chunks::<3>().0 {
            let point = |corner: usize| self.positions[corners[corner] as usize];
            let normal = (point(1) - point(0)).cross(point(2) - point(0));
            corners.iter().for_each(|&vertex| normals[vertex as usize] += normal);
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    }
}
