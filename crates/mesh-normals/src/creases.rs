//! Splitting vertices along sharp edges.

use std::collections::HashMap;
use std::f32::consts::PI;

use glam::Vec3;

use crate::cpu::corner;
use crate::{Error, Result, Topology, Weighting, Weld};

/// Radians allowed for rounding, so that edges of exactly the crease angle are all smooth.
const ANGLE_TOLERANCE: f32 = 1e-4;

/// A mesh with its vertices split along sharp edges, so that those edges stay hard.
///
/// The original vertices keep their numbers and the copies come after them. Triangles keep their
/// order. Edges are judged once, in the pose given, and stay hard or smooth as the mesh moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Creases {
    topology: Topology,
    sources: Vec<u32>,
    original_count: u32,
}

impl Creases {
    /// Splits wherever the normals of two triangles that share an edge are more than `angle`
    /// radians apart, and where triangles share only a vertex. Welded vertices count as one.
    ///
    /// # Errors
    ///
    /// If there is not one position for each vertex, or `angle` is not from 0 to π.
    pub fn new<P: Copy + Into<Vec3>>(
        topology: &Topology,
        positions: &[P],
        angle: f32,
    ) -> Result<Self> {
        topology.check_len("the positions", positions.len())?;
        if !(0.0..=PI).contains(&angle) {
            let what = format_args!("the crease angle {angle}");
            return Err(Error::invalid(what, "it must be from 0 to π radians"));
        }
        let point = |vertex: u32| positions[topology.leader(vertex) as usize].into();
        let triangles = topology.indices().as_chunks().0.iter();
        let mut normals: Vec<_> = triangles.map(|corners| normal(corners.map(point))).collect();
        let mut sides = sides(topology);
        fill_degenerate_normals(&sides, &mut normals);

        let mut fans = Fans((0..).take(topology.indices().len()).collect());
        sides.retain(|side| normals[side.triangle()] != Vec3::ZERO);
        for sides in sides.chunk_by_mut(|a, b| a.edge == b.edge) {
            let normal = |side: &Side| normals[side.triangle()];
            // Around an edge of many triangles, only neighbours in angle need comparing.
            if let [first, _, _, ..] = &*sides {
                let along = (point(first.edge[1]) - point(first.edge[0])).as_dvec3();
                let (x, y) = along.normalize_or(glam::DVec3::X).as_vec3().any_orthonormal_pair();
                let bearing = |side: &Side| normal(side).dot(y).atan2(normal(side).dot(x));
                sides.sort_by(|a, b| bearing(a).total_cmp(&bearing(b)));
            }
            for (a, b) in sides.iter().zip(sides.iter().cycle().skip(1)) {
                let (m, n) = (normal(a), normal(b));
                if m.cross(n).length().atan2(m.dot(n)) <= angle + ANGLE_TOLERANCE {
                    fans.join(a.corners[0], b.corners[0]);
                    fans.join(a.corners[1], b.corners[1]);
                }
            }
        }
        Self::with_a_vertex_for_each_fan(topology, &normals, fans)
    }

    fn with_a_vertex_for_each_fan(
        topology: &Topology,
        normals: &[Vec3],
        mut fans: Fans,
    ) -> Result<Self> {
        let original_count = topology.vertex_count();
        let mut sources: Vec<u32> = (0..original_count).collect();
        let mut fan_of_vertex = vec![None; sources.len()];
        let mut copies = HashMap::new();
        let mut count = original_count;
        let mut indices = topology.indices().to_vec();
        for (corner, vertex) in (0..).zip(&mut indices) {
            if normals[corner as usize / 3] == Vec3::ZERO {
                continue;
            }
            let fan = fans.find(corner);
            if *fan_of_vertex[*vertex as usize].get_or_insert(fan) != fan {
                *vertex = *copies.entry((*vertex, fan)).or_insert_with(|| {
                    sources.push(*vertex);
                    fan_of_vertex.push(Some(fan));
                    count += 1;
                    count - 1
                });
            }
        }
        let mut split = Topology::new(count, &indices)?;
        if topology.weld().is_some() {
            let keys = (0..count).zip(fan_of_vertex).map(|(vertex, fan)| fan.ok_or(vertex));
            split = split.welded(Weld::by_key(keys)?)?;
        }
        Ok(Self { topology: split, sources, original_count })
    }

    /// The new vertex count and indices. If the original was welded, so is this, where it is smooth.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// For each vertex, the original that it is or that it copies.
    pub fn sources(&self) -> &[u32] {
        &self.sources
    }

    /// Extends `vertices`, or any one attribute of the original vertices, with the copies.
    ///
    /// # Errors
    ///
    /// Unless `vertices` has one element for each original vertex.
    pub fn split<T: Clone>(&self, vertices: &[T]) -> Result<Vec<T>> {
        if vertices.len() != self.original_count as usize {
            let (given, own) = (vertices.len(), self.original_count);
            let problem = format_args!("{given} vertices, but the original mesh has {own}");
            return Err(Error::invalid("the attribute to split", problem));
        }
        Ok(self.sources.iter().map(|&source| vertices[source as usize].clone()).collect())
    }
}

/// A triangle's unit normal, or zero if it has no area. All three corners are tried, because the
/// sharp corner of a thin triangle counts as degenerate while its others do not.
fn normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    let corners = [[b - a, c - a], [c - b, a - b], [a - c, b - c]].into_iter();
    let mut normals = corners.map(|[u, v]| corner(u, v, Weighting::Uniform).truncate());
    normals.find(|&normal| normal != Vec3::ZERO).unwrap_or_default()
}

/// One side of one triangle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    /// The vertices at its ends, lower first. Each is the leader of its welded group.
    edge: [u32; 2],
    /// The triangle's corners at those ends, as places in the index list.
    corners: [u32; 2],
}

impl Side {
    fn triangle(&self) -> usize {
        self.corners[0] as usize / 3
    }
}

/// The sides of all triangles that have three different leaders, sorted by edge.
fn sides(topology: &Topology) -> Vec<Side> {
    let mut sides = Vec::with_capacity(topology.indices().len());
    for (first, triangle) in (0..).step_by(3).zip(topology.indices().as_chunks::<3>().0) {
        let mut corners = [0, 1, 2].map(|at| (topology.leader(triangle[at as usize]), first + at));
        corners.sort_unstable();
        let [a, b, c] = corners;
        if a.0 != b.0 && b.0 != c.0 {
            let side =
                |(p, q): ((u32, u32), (u32, u32))| Side { edge: [p.0, q.0], corners: [p.1, q.1] };
            sides.extend([(a, b), (b, c), (a, c)].map(side));
        }
    }
    sides.sort_unstable();
    sides
}

/// Gives each triangle without area the normal of a neighbour. It then neither cuts a smooth
/// surface nor bridges a crease.
fn fill_degenerate_normals(sides: &[Side], normals: &mut [Vec3]) {
    for sides in sides.chunk_by(|a, b| a.edge == b.edge) {
        let mut known = sides.iter().map(|side| normals[side.triangle()]);
        let Some(neighbor) = known.find(|&normal| normal != Vec3::ZERO) else { continue };
        for side in sides {
            if normals[side.triangle()] == Vec3::ZERO {
                normals[side.triangle()] = neighbor;
            }
        }
    }
}

/// The corners that smooth edges connect, as a union-find forest.
struct Fans(Vec<u32>);

impl Fans {
    fn find(&mut self, mut corner: u32) -> u32 {
        while self.0[corner as usize] != corner {
            let grandparent = self.0[self.0[corner as usize] as usize];
            self.0[corner as usize] = grandparent;
            corner = grandparent;
        }
        corner
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
