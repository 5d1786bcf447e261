//! Groups a pattern's triangles into small patches, which are the leaves of the tree in collision
//! detection.

use glam::Vec3;

use super::{Heap, PatternData};
use crate::unique_id;

/// The triangles in a patch.
pub(crate) const PATCH_SIZE: u32 = 8;

impl PatternData {
    /// The triangles' indices in patch order, with a unique key for the table. It is built on first
    /// use.
    pub(crate) fn patch_table(&self) -> &(u64, Heap) {
        self.patches.get_or_init(|| {
            let corner = |at: usize| match self.grid {
                Some(_) => self.position(self.indices[at]),
                None => self.position(self.sides[at].corner()),
            };
            // The two triangles of a cell share the middle of their boxes, and so stay together.
            let middles = (0..self.triangles).map(|triangle| {
                let [a, b, c] = [0, 1, 2].map(|at| corner(3 * triangle as usize + at));
                (a.min(b).min(c).midpoint(a.max(b).max(c)), triangle)
            });
            let mut middles: Vec<_> = middles.collect();
            split(&mut middles);
            let order: Vec<_> = middles.into_iter().map(|(_, triangle)| triangle).collect();
            let mut heap = Heap::default();
            heap.add(&order);
            (unique_id(), heap)
        })
    }

    /// The number of triangles, rounded up to whole patches.
    pub(crate) fn facets(&self) -> u32 {
        self.triangles.next_multiple_of(PATCH_SIZE)
    }
}

/// Splits the triangles at the median of their longest axis, recursively, until each part is one
/// patch.
fn split(middles: &mut [(Vec3, u32)]) {
    if middles.len() <= PATCH_SIZE as usize {
        return;
    }
    let points = || middles.iter().map(|middle| middle.0);
    let axis =
        (points().fold(Vec3::MIN, Vec3::max) - points().fold(Vec3::MAX, Vec3::min)).max_position();
    let half = (middles.len() / 2).next_multiple_of(PATCH_SIZE as usize);
    middles
        .select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
    let (first, second) = middles.split_at_mut(half);
    split(first);
    split(second);
}
