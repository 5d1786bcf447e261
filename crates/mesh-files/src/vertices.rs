//! Converting per-corner attributes to per-vertex ones, for formats in which one index selects a
//! position, a normal and a texture coordinate together.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Vec2, Vec3};

use crate::error::Result;
use crate::mesh::{Mesh, check_count};

/// A missing normal or texture coordinate is zero.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Vertex {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) uv: Vec2,
}

pub(crate) struct Vertices {
    /// The mesh's vertices in order, and then the copies that seams and creases need.
    pub(crate) list: Vec<Vertex>,
    pub(crate) indices: Vec<u32>,
    pub(crate) has_normals: bool,
    pub(crate) has_uvs: bool,
}

impl Vertices {
    /// The vertices that `corners` use. If `corners` is the whole mesh, unused vertices are kept
    /// too.
    pub(crate) fn new(mesh: &Mesh, corners: Range<usize>) -> Result<Self> {
        let kept = if corners.len() == mesh.indices.len() {
            (0..check_count(mesh.positions.len(), "vertices")?).collect()
        } else {
            let mut used = mesh.indices[corners.clone()].to_vec();
            used.sort_unstable();
            used.dedup();
            used
        };
        let position_only = |&at: &u32| Vertex {
            position: mesh.positions[at as usize],
            normal: Vec3::ZERO,
            uv: Vec2::ZERO,
        };
        let mut list: Vec<_> = kept.iter().map(position_only).collect();
        let (mut claimed, mut copies) = (vec![false; list.len()], HashMap::new());
        let mut indices = Vec::with_capacity(corners.len());
        for corner in corners.clone() {
            let mut at = kept.partition_point(|&vertex| vertex < mesh.indices[corner]);
            let normal = mesh.normals.get(corner).unwrap_or_default();
            let uv = mesh.uvs.get(corner).unwrap_or_default();
            let vertex = Vertex { normal, uv, ..list[at] };
            // The first corner at a position sets its attributes. Corners that differ from it get a
            // copy, which equal corners share.
            if !std::mem::replace(&mut claimed[at], true) {
                list[at] = vertex;
            } else if list[at] != vertex {
                let bits = [normal.x, normal.y, normal.z, uv.x, uv.y].map(f32::to_bits);
                at = *copies.entry((at, bits)).or_insert_with(|| {
                    list.push(vertex);
                    list.len() - 1
                });
            }
            indices.push(check_count(at, "vertices, once seams are split")?);
        }
        Ok(Self {
            list,
            indices,
            has_normals: corners.clone().any(|corner| mesh.normals.index(corner).is_some()),
            has_uvs: corners.clone().any(|corner| mesh.uvs.index(corner).is_some()),
        })
    }
}
