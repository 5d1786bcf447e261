//! Finding the edges that pass through triangles, on the CPU in doubles.

use cloth::glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::strain::edges;

/// Triangles in a leaf of the tree.
const LEAF: usize = 4;

struct Triangle {
    corners: [DVec3; 3],
    low: DVec3,
    high: DVec3,
}

/// A node of a bounding volume hierarchy over a run of triangles, split at its median.
struct Node {
    low: DVec3,
    high: DVec3,
    halves: Option<Box<[Node; 2]>>,
}

impl Node {
    fn new(triangles: &mut [Triangle]) -> Self {
        let low = triangles.iter().map(|t| t.low).fold(DVec3::MAX, DVec3::min);
        let high = triangles.iter().map(|t| t.high).fold(DVec3::MIN, DVec3::max);
        let halves = (triangles.len() > LEAF).then(|| {
            let (axis, middle) = ((high - low).max_position(), triangles.len() / 2);
            triangles.select_nth_unstable_by(middle, |a, b| a.low[axis].total_cmp(&b.low[axis]));
            let (first, second) = triangles.split_at_mut(middle);
            Box::new(rayon::join(|| Self::new(first), || Self::new(second)).into())
        });
        Self { low, high, halves }
    }

    fn is_crossed(&self, triangles: &[Triangle], edge @ [p, q]: [DVec3; 2]) -> bool {
        if p.min(q).cmpgt(self.high).any() || p.max(q).cmplt(self.low).any() {
            return false;
        }
        let Some([first, second]) = self.halves.as_deref() else {
            return triangles.iter().any(|triangle| pierces(edge, triangle.corners));
        };
        let (near, far) = triangles.split_at(triangles.len() / 2);
        first.is_crossed(near, edge) || second.is_crossed(far, edge)
    }
}

/// Whether the edge passes through the triangle and has no end at one of its corners.
fn pierces([p, q]: [DVec3; 2], corners @ [a, b, c]: [DVec3; 3]) -> bool {
    let volume = |a: DVec3, b: DVec3, c: DVec3, d: DVec3| (b - a).cross(c - a).dot(d - a);
    if corners.contains(&p)
        || corners.contains(&q)
        || volume(a, b, c, p) * volume(a, b, c, q) >= 0.0
    {
        return false;
    }
    let turns = [volume(p, q, a, b), volume(p, q, b, c), volume(p, q, c, a)];
    turns.iter().all(|&turn| turn > 0.0) || turns.iter().all(|&turn| turn < 0.0)
}

/// The edges of the first mesh that pass through a triangle of the second, with which they share no
/// vertex. Each mesh is positions and indices, and the two may be the same.
pub fn crossing_edges(mesh: (&[Vec3], &[u32]), other: (&[Vec3], &[u32])) -> Vec<[u32; 2]> {
    let triangle = |corners: &[u32; 3]| {
        let corners @ [a, b, c] = corners.map(|vertex| other.0[vertex as usize].as_dvec3());
        Triangle { corners, low: a.min(b).min(c), high: a.max(b).max(c) }
    };
    let mut triangles: Vec<_> = other.1.as_chunks().0.iter().map(triangle).collect();
    let tree = Node::new(&mut triangles);
    let ends = |edge: &[u32; 2]| edge.map(|end| mesh.0[end as usize].as_dvec3());
    edges(mesh.1).into_par_iter().filter(|edge| tree.is_crossed(&triangles, ends(edge))).collect()
}
