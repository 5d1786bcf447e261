//! Vertex normals on the CPU, scattered from the triangles where the GPU gathers.

use glam::{Vec3, Vec4};

use crate::{FLAT, Result, Topology, Weighting};

/// The normals that [`Normals`](crate::Normals) gives, to within rounding, on one CPU thread.
///
/// `positions` are `[f32; 3]` or [`Vec3`], one for each vertex of `topology`.
pub fn vertex_normals<P: Copy + Into<Vec3> + From<Vec3>>(
    topology: &Topology,
    positions: &[P],
    weighting: Weighting,
) -> Result<Vec<P>> {
    topology.check_len("the positions", positions.len())?;
    // The fourth component sums what the rounding error of the others is proportional to.
    let mut sums = vec![Vec4::ZERO; positions.len()];
    for &[a, b, c] in topology.leader_indices().as_chunks().0 {
        let point = |vertex: u32| positions[vertex as usize].into();
        let (ab, bc, ca) = (point(b) - point(a), point(c) - point(b), point(a) - point(c));
        sums[a as usize] += corner(ab, -ca, weighting);
        sums[b as usize] += corner(bc, -ab, weighting);
        sums[c as usize] += corner(ca, -bc, weighting);
    }
    let normal = |vertex| {
        let sum = sums[topology.leader(vertex) as usize];
        unit_or_zero(sum.truncate(), FLAT * sum.w).into()
    };
    Ok((0..topology.vertex_count()).map(normal).collect())
}

/// What the corner between the edges `a` and `b` adds to its vertex.
#[inline]
pub(crate) fn corner(a: Vec3, b: Vec3, weighting: Weighting) -> Vec4 {
    let (normal, scale) = (a.cross(b), extent(a) * extent(b));
    if !normal.is_finite() || extent(normal) <= FLAT * scale {
        return Vec4::ZERO;
    }
    let weight = match weighting {
        Weighting::Area => return normal.extend(scale),
        Weighting::Uniform => 1.0,
        Weighting::Angle => {
            let (a, b) = (a / extent(a), b / extent(b));
            a.cross(b).length().atan2(a.dot(b))
        }
    };
    unit_or_zero(normal, 0.0).extend(1.0) * weight
}

#[inline]
fn extent(v: Vec3) -> f32 {
    v.abs().max_element()
}

/// Divides by the largest component first, since the square of an area leaves the range of `f32`.
#[inline]
fn unit_or_zero(v: Vec3, noise: f32) -> Vec3 {
    let size = extent(v);
    if v.is_finite() && size.is_normal() && size > noise {
        (v / size).normalize()
    } else {
        Vec3::ZERO
    }
}
