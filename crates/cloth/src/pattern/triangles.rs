//! A mesh's triangles, with their shape at rest and their neighbours.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};

use super::lists::Lists;
use super::tethers::Surface;
use crate::word;

/// A particle's number takes these low bits of a word.
pub(crate) const PARTICLE_BITS: u32 = 24;
/// An angle at rest is a signed 16-bit count of these, in radians.
pub(crate) const ANGLE_UNIT: f32 = PI / 32767.0;
/// A boundary particle is a corner if its triangles' angles add up to less than this.
const MAX_CORNER_ANGLE: f32 = 0.75 * PI;

gpu_core::wgsl_struct! {
    /// One side of a triangle, from its corner to the next side's.
    ///
    /// The top bytes of `corner` and `wing` are the two halves of the dihedral angle at rest on
    /// this side, which saves a quarter of the largest table.
    pub(crate) struct Side {
        corner: u32,
        /// The far corner of the other triangle on this side, or `corner` if there is none.
        wing: u32,
        pub(super) length: f32,
    }
}

impl Side {
    pub(super) fn corner(self) -> u32 {
        self.corner % (1 << PARTICLE_BITS)
    }

    pub(super) fn wing(self) -> Option<u32> {
        Some(self.wing % (1 << PARTICLE_BITS)).filter(|&wing| wing != self.corner())
    }
}

/// The side `steps` further round the triangle that `side` is in.
pub(super) fn next(side: u32, steps: u32) -> u32 {
    side - side % 3 + (side + steps) % 3
}

/// Whether a particle is on the boundary of its surface.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Boundary {
    Corner,
    Border,
    Inside,
}

/// Three sides for each triangle.
///
/// A side stores one hinge. Where more than two triangles share an edge, each further hinge is
/// stored in a copy of a triangle. Copies come after the real triangles, and their sides have no
/// length, so they add bending and no stretch.
pub(super) struct Triangles<'a> {
    pub(super) positions: &'a [Vec3],
    pub(super) sides: Vec<Side>,
    /// For each particle, the sides that start at it.
    pub(super) corners: Lists<u32>,
}

impl<'a> Triangles<'a> {
    pub(super) fn new(positions: &'a [Vec3], triangles: &[[u32; 3]]) -> Self {
        let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let sides: Vec<_> = sides
            .map(|[from, to]| {
                let length = positions[from as usize].distance(positions[to as usize]);
                Side { corner: from, wing: from, length }
            })
            .collect();
        let mut mesh = Self::from_sides(positions, sides);
        mesh.join_neighbours();
        if mesh.sides.len() > 3 * triangles.len() {
            mesh = Self::from_sides(positions, mesh.sides);
        }
        mesh
    }

    pub(super) fn from_sides(positions: &'a [Vec3], sides: Vec<Side>) -> Self {
        let corners = Lists::new(positions.len(), sides.iter().map(|side| side.corner()).zip(0..));
        Self { positions, sides, corners }
    }

    pub(super) fn boundary(&self, particle: u32) -> Boundary {
        let sides = self.corners.of(particle).iter().copied();
        let mut spokes = sides.clone().flat_map(|side| [side, next(side, 2)]);
        if spokes.all(|side| self.sides[side as usize].wing().is_some()) {
            return Boundary::Inside;
        }
        let corners = sides.map(|side| self.points(self.corners_from(side)));
        let angle: f32 = corners.map(|[a, b, c]| (b - a).angle_between(c - a)).sum();
        if angle < MAX_CORNER_ANGLE { Boundary::Corner } else { Boundary::Border }
    }

    /// The start and the end of `side`, and the corner across from it.
    pub(super) fn corners_from(&self, side: u32) -> [u32; 3] {
        [0, 1, 2].map(|steps| self.sides[next(side, steps) as usize].corner())
    }

    /// The corners from `side`, then its wing, if it has one.
    pub(super) fn hinge(&self, side: u32) -> Option<[u32; 4]> {
        let [start, end, near] = self.corners_from(side);
        self.sides[side as usize].wing().map(|far| [start, end, near, far])
    }

    pub(super) fn points<const N: usize>(&self, particles: [u32; N]) -> [Vec3; N] {
        particles.map(|particle| self.positions[particle as usize])
    }

    fn join_neighbours(&mut self) {
        let mut edges = Vec::new();
        for particle in 0..self.corners.count() {
            // Each edge to a later particle, as its other end, its triangle's far corner, its side.
            edges.clear();
            for &side in self.corners.of(particle) {
                let [_, after, before] = self.corners_from(side);
                let both = [[after, before, side], [before, after, next(side, 2)]];
                edges.extend(both.into_iter().filter(|edge| edge[0] > particle));
            }
            edges.sort_unstable();
            edges.dedup_by_key(|&mut [end, far, _]| [end, far]);
            for pair in edges.windows(2).filter(|pair| pair[0][0] == pair[1][0]) {
                self.set_wing(pair[0][2], pair[1][1]);
                self.set_wing(pair[1][2], pair[0][1]);
            }
        }
    }

    fn set_wing(&mut self, side: u32, wing: u32) {
        let [start, end, near] = self.corners_from(side);
        let mut at = side as usize;
        if self.sides[at].wing().is_some() {
            at = self.sides.len();
            let copy = [start, end, near].map(|corner| Side { corner, wing: corner, length: 0.0 });
            self.sides.extend(copy);
        }
        #[expect(clippy::cast_possible_truncation, reason = "an angle is within π of zero")]
        let angle = (angle(self.points([start, end, near, wing])) / ANGLE_UNIT).round() as i16;
        let [low, high] = angle.to_le_bytes().map(|byte| u32::from(byte) << PARTICLE_BITS);
        (self.sides[at].corner, self.sides[at].wing) = (start | low, wing | high);
    }

    /// The graph for geodesic distances: each edge, and the line from wing to wing with the two
    /// triangles unfolded flat. Those lines take most of the zigzag out of a shortest path.
    pub(super) fn paths(&self) -> Lists<(u32, f32)> {
        let (mut paths, mut links) = (Lists::empty(), Vec::new());
        for particle in 0..self.corners.count() {
            for &side in self.corners.of(particle) {
                let [_, after, before] = self.corners_from(side);
                for end in [after, before] {
                    if links.iter().all(|&(known, _)| known != end) {
                        let [from, to] = self.points([particle, end]);
                        links.push((end, from.distance(to)));
                    }
                }
                if let Some(hinge) = self.hinge(next(side, 1)) {
                    links.extend(
                        unfolded_distance(self.points(hinge)).map(|length| (hinge[3], length)),
                    );
                }
            }
            paths.push(links.drain(..));
        }
        paths
    }

    pub(super) fn side_count(&self) -> u32 {
        word(self.sides.len())
    }
}

impl Surface for Lists<(u32, f32)> {
    fn for_each_neighbour(
        &self,
        from: u32,
        _: u32,
        distance: f32,
        mut visit: impl FnMut(u32, f32),
    ) {
        self.of(from).iter().for_each(|&(to, length)| visit(to, distance + length));
    }
}

/// The dihedral angle between the triangles `abc` and `abd`, which is zero where they lie flat. It
/// does not depend on their winding.
fn angle([a, b, c, d]: [Vec3; 4]) -> f32 {
    let [near, far] = [(b - a).cross(c - a), (d - a).cross(b - a)].map(Vec3::normalize_or_zero);
    near.cross(far).dot((b - a).normalize_or_zero()).atan2(near.dot(far))
}

/// The distance from `c` to `d` over the unfolded triangles, if that line crosses the edge `ab`.
fn unfolded_distance([a, b, c, d]: [Vec3; 4]) -> Option<f32> {
    let (axis, length) = (b - a).normalize_and_length();
    let [near, far] =
        [c - a, d - a].map(|wing| Vec2::new(wing.dot(axis), wing.cross(axis).length()));
    let line = Vec2::new(far.x - near.x, far.y + near.y);
    (0.0..=length).contains(&(near.x + line.x * near.y / line.y)).then(|| line.length())
}
