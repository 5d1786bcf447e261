//! A k-d tree over the centres of splats, for ordering them spatially and finding neighbours.
//!
//! The points are sorted in place. A node's first child takes a power of two of them, so every
//! aligned run of 2ⁿ points is a node, and lies in a box that no other such run enters.

use glam::Vec3;

/// The most points in a leaf.
const LEAF: usize = 8;
/// Nodes with fewer points are not worth sharing among threads.
const PARALLEL: usize = 1 << 12;

#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub(crate) position: Vec3,
    /// Its place in the list that the tree was built from.
    pub(crate) index: u32,
}

/// The plane between a node's children.
#[derive(Clone, Copy, Default)]
struct Split {
    axis: u8,
    at: f32,
}

pub(crate) struct Tree {
    points: Vec<Point>,
    /// For each leaf but the first, the split of the node whose second child starts with it.
    splits: Vec<Split>,
}

/// A point's index and its squared distance.
pub(crate) type Neighbor = (u32, f32);

impl Tree {
    /// Points past the first 2³² are left out, which no scene that fits in memory has.
    pub(crate) fn new(positions: impl Iterator<Item = Vec3>) -> Self {
        let numbered = (0..=u32::MAX).zip(positions);
        Self::of_points(numbered.map(|(index, position)| Point { position, index }).collect())
    }

    pub(crate) fn of_points(mut points: Vec<Point>) -> Self {
        let mut splits = vec![Split::default(); points.len().div_ceil(LEAF)];
        build(&mut points, &mut splits);
        Self { points, splits }
    }

    /// The points, in an order that keeps neighbours together.
    pub(crate) fn points(&self) -> &[Point] {
        &self.points
    }

    /// Makes each point's index its place in the tree, and returns the indices that they had.
    pub(crate) fn renumber(&mut self) -> Vec<u32> {
        let places = (0..=u32::MAX).zip(&mut self.points);
        places.map(|(place, point)| std::mem::replace(&mut point.index, place)).collect()
    }

    /// The `K` points nearest to `position` whose index is `wanted`, nearest first.
    pub(crate) fn nearest<const K: usize, F: Fn(u32) -> bool>(
        &self,
        position: Vec3,
        wanted: F,
    ) -> impl Iterator<Item = Neighbor> + use<K, F> {
        let mut search = Search { position, wanted, found: [(0, f32::INFINITY); K] };
        search.visit(&self.points, &self.splits);
        search.found.into_iter().take_while(|neighbor| neighbor.1.is_finite())
    }
}

fn first_child_len(len: usize) -> usize {
    len.next_power_of_two() / 2
}

fn build(points: &mut [Point], splits: &mut [Split]) {
    if points.len() <= LEAF {
        return;
    }
    let (min, max) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), point| {
        (min.min(point.position), max.max(point.position))
    });
    let (axis, len) = ((max - min).max_position(), first_child_len(points.len()));
    let (_, pivot, _) =
        points.select_nth_unstable_by(len, |a, b| a.position[axis].total_cmp(&b.position[axis]));
    splits[len / LEAF] = Split { axis: [0, 1, 2][axis], at: pivot.position[axis] };
    let (low, high) = points.split_at_mut(len);
    let (low_splits, high_splits) = splits.split_at_mut(len / LEAF);
    if len < PARALLEL {
        build(low, low_splits);
        build(high, high_splits);
    } else {
        rayon::join(|| build(low, low_splits), || build(high, high_splits));
    }
}

struct Search<F, const K: usize> {
    position: Vec3,
    wanted: F,
    found: [Neighbor; K],
}

impl<F: Fn(u32) -> bool, const K: usize> Search<F, K> {
    fn visit(&mut self, points: &[Point], splits: &[Split]) {
        if points.len() <= LEAF {
            return points.iter().for_each(|point| self.offer(point));
        }
        let len = first_child_len(points.len());
        let Split { axis, at } = splits[len / LEAF];
        let beyond = self.position[usize::from(axis)] - at;
        let low = (&points[..len], &splits[..len / LEAF]);
        let high = (&points[len..], &splits[len / LEAF..]);
        let (near, far) = if beyond < 0.0 { (low, high) } else { (high, low) };
        self.visit(near.0, near.1);
        if beyond * beyond < self.found[K - 1].1 {
            self.visit(far.0, far.1);
        }
    }

    fn offer(&mut self, point: &Point) {
        let distance = point.position.distance_squared(self.position);
        if distance < self.found[K - 1].1 && (self.wanted)(point.index) {
            let mut place = K - 1;
            while place > 0 && distance < self.found[place - 1].1 {
                self.found[place] = self.found[place - 1];
                place -= 1;
            }
            self.found[place] = (point.index, distance);
        }
    }
}

#[test]
fn the_nearest_points_are_those_that_a_full_search_finds() {
    let position = |i: u16| (f32::from(i) * Vec3::new(1.3, 2.9, 4.7)).map(f32::sin);
    for count in [0, 1, 8, 9, 256, 257, 1000] {
        let tree = Tree::new((0..count).map(position));
        for query in (2000..2020).map(position) {
            let odd = (1..count).step_by(2);
            let mut all: Vec<_> =
                odd.map(|i| (i.into(), position(i).distance_squared(query))).collect();
            all.sort_by(|a: &Neighbor, b| a.1.total_cmp(&b.1));
            all.truncate(5);
            assert_eq!(Vec::from_iter(tree.nearest::<5, _>(query, |i| i % 2 == 1)), all);
        }
    }
}
