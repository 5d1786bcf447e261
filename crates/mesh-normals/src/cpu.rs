//! Vertex normals on the CPU. Each triangle adds to its vertices, whereas on the GPU each vertex
//! gathers its triangles.

use glam::{Vec3, Vec4};

use crate::{MIN_SINE, Result, Topology, Weighting};

/// The normals that [`Normals`](crate::Normals) gives, to within rounding, on one CPU thread.
///
/// `positions` are `[f32; 3]` or [`Vec3`], one for each vertex of `topology`.
///
/// # Errors
///
/// Unless there is one position for each vertex.
pub fn vertex_normals<P: Copy + Into<Vec3> + From<Vec3>>(
    topology: &Topology,
    positions: &[P],
    weighting: Weighting,
) -> Result<Vec<P>> {
    topology.check_len("the positions", positions.len())?;
    // `w` sums the magnitudes of the terms, which scale the rounding error of `xyz`.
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
        unit_or_zero(sum.truncate(), MIN_SINE * sum.w).into()
    };
    Ok((0..topology.vertex_count()).map(normal).collect())
}

/// What the corner between the edges `a` and `b` adds to its vertex.
#[inline]
pub(crate) fn corner(a: Vec3, b: Vec3, weighting: Weighting) -> Vec4 {
    let (normal, scale) = (a.cross(b), max_abs(a) * max_abs(b));
    if !normal.is_finite() || max_abs(normal) <= MIN_SINE * scale {
        return Vec4::ZERO;
    }
    let weight = match weighting {
        Weighting::Area => return normal.extend(scale),
        Weighting::Uniform => 1.0,
        Weighting::Angle => {
            let (a, b) = (a / max_abs(a), b / max_abs(b));
            a.cross(b).length().atan2(a.dot(b))
        }
    };
    unit_or_zero(normal, 0.0).extend(1.0) * weight
}

#[inline]
fn max_abs(v: Vec3) -> f32 {
    v.abs().max_element()
}

/// `v` at unit length, or zero unless it is finite and a component is above `noise`. It divides by
/// the largest component first, since the square of an area can leave the range of `f32`.
#[inline]
fn unit_or_zero(v: Vec3, noise: f32) -> Vec3 {
    let size = max_abs(v);
    if v.is_finite() && size.is_normal() && size > noise {
        (v / size).normalize()
    } else {
        Vec3::ZERO
    }
}
