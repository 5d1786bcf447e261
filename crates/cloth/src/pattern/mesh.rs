//! Particles and constraints from a triangle mesh.

use glam::{Vec2, Vec3};
use gpu_core::check_limit;
use mesh_normals::{Topology, Weld};

use super::options::check_len;
use super::tethers::Surface;
use super::{Data, MAX_VERTICES, PatternOptions, patches};
use crate::settings::check_vector;
use crate::solver::Particle;
use crate::{Error, Result, word};

/// The constraints around one particle run one after another, in every substep.
const MAX_VALENCE: u32 = 1024;
/// A triangle whose height is below this fraction of an edge has no angle across that edge.
const SLIVER: f32 = 1e-3;
/// The least area of a particle or an edge, as a fraction of the mean. Slivers would weigh nothing.
const LEAST_AREA: f32 = 0.02;

gpu_core::wgsl_struct! {
    /// An edge that keeps its length, and the angle between the two triangles on it.
    pub(crate) struct Edge {
        /// Two 16-bit places in the patch.
        pub(super) ends: u32,
        /// The same for the far corners of the triangles.
        pub(super) wings: u32,
        length: f32,
        angle: f32,
        /// Length² / area, which scales the fabric's stretch compliance and bending stiffness.
        shape: f32,
        /// 1 if it has two triangles to bend, else 0.
        pub(super) bends: u32,
    }
}

/// An edge before it has a patch: its ends, then its wings, or its ends again if it has none.
pub(super) type Constraint = ([u32; 4], Edge);

/// A list for each particle, in one allocation.
pub(super) struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    pub(super) fn new(particles: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0_u32; particles + 2];
        entries.clone().for_each(|(particle, _)| starts[particle as usize + 2] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut items = vec![T::default(); starts[particles + 1] as usize];
        entries.for_each(|(particle, item)| {
            let next = &mut starts[particle as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    pub(super) fn of(&self, particle: u32) -> &[T] {
        let at = particle as usize;
        &self.items[self.starts[at] as usize..self.starts[at + 1] as usize]
    }
}

impl Surface for Lists<(u32, f32)> {
    fn spread(&self, from: u32, _: u32, distance: f32, mut reach: impl FnMut(u32, f32)) {
        self.of(from).iter().for_each(|&(to, length)| reach(to, distance + length));
    }
}

pub(super) fn check_size(vertices: usize, indices: usize) -> Result<()> {
    check_limit("the number of vertices", vertices as u64, "vertices of a pattern", MAX_VERTICES)?;
    check_limit(
        "the number of triangles",
        indices as u64 / 3,
        "triangles of a pattern",
        2 * MAX_VERTICES,
    )
}

pub(super) fn build(
    vertices: &[Vec3],
    indices: Vec<u32>,
    options: &PatternOptions,
) -> Result<Data> {
    for (vertex, &position) in vertices.iter().enumerate() {
        check_vector(format_args!("the position of vertex {vertex}"), position)?;
    }
    Topology::new(word(vertices.len()), &indices)?;
    let weld = options.weld.clone().map_or_else(|| Weld::exact(vertices), Ok)?;
    check_len("the weld's vertices", weld.groups().len(), vertices.len())?;
    let positions: Vec<_> = weld.firsts().iter().map(|&vertex| vertices[vertex as usize]).collect();

    let triangles = indices
        .as_chunks()
        .0
        .iter()
        .map(|corners: &[u32; 3]| corners.map(|vertex| weld.groups()[vertex as usize]));
    let triangles = triangles.filter(|[a, b, c]| a != b && b != c && c != a);
    let corners = triangles.flat_map(|[a, b, c]| [(a, [b, c]), (b, [c, a]), (c, [a, b])]);
    let rings = Lists::new(positions.len(), corners);
    let mut areas = Vec::with_capacity(positions.len());
    for (particle, vertex) in (0..).zip(weld.firsts()) {
        let ring = rings.of(particle);
        let what = format_args!("the number of triangles at vertex {vertex}");
        check_limit(what, ring.len() as u64, "triangles at one particle", MAX_VALENCE)?;
        areas
            .push(ring.iter().map(|&[b, c]| area(&positions, [particle, b, c])).sum::<f32>() / 3.0);
    }
    let used = (0..word(areas.len())).filter(|&particle| !rings.of(particle).is_empty()).count();
    #[expect(clippy::cast_possible_truncation, reason = "a mean of `f32`s")]
    let mean = (areas.iter().copied().map(f64::from).sum::<f64>() / used.max(1) as f64) as f32;
    if !(1e-12..1e12).contains(&mean) {
        let problem =
            format_args!("its area is {mean} m² a particle, but must be from 1e-12 to 1e12");
        return Err(Error::invalid("a cloth's mesh", problem));
    }
    let particles = (0..).zip(&positions).zip(areas).map(|((particle, &position), area)| {
        let loose = rings.of(particle).is_empty();
        Particle::at_rest(position, if loose { 0.0 } else { 1.0 / area.max(LEAST_AREA * mean) })
    });

    let constraints = constraints(&positions, &rings, LEAST_AREA * mean);
    let paths = paths(&positions, &constraints);
    let mut lengths: Vec<_> = constraints.iter().map(|(_, edge)| edge.length).collect();
    let median = lengths.len() / 2;
    let spacing = *lengths.select_nth_unstable_by(median, f32::total_cmp).1;

    let mut data = Data { particles: particles.collect(), indices, spacing, ..Data::default() };
    let first = word(rings.starts.len());
    data.tables.rings = data.table(rings.starts.iter().map(|start| first + 2 * start));
    data.table(rings.items.into_iter().flatten());
    if positions.len() < vertices.len() {
        data.tables.particle_of = data.table(weld.groups().iter().copied());
        data.tables.vertex_of = data.table(weld.firsts().iter().copied());
        data.weld = Some(weld);
    }
    patches::build(&mut data, constraints);
    data.finish(&paths, options)
}

fn area(positions: &[Vec3], corners: [u32; 3]) -> f32 {
    let [a, b, c] = corners.map(|corner| positions[corner as usize]);
    (b - a).cross(c - a).length() / 2.0
}

/// One for each edge. An edge with more than two triangles has one for each after the first.
fn constraints(positions: &[Vec3], rings: &Lists<[u32; 2]>, least_area: f32) -> Vec<Constraint> {
    let (mut constraints, mut sides) = (Vec::with_capacity(rings.items.len() / 2), Vec::new());
    for a in 0..word(positions.len()) {
        sides.clear();
        sides.extend(
            rings.of(a).iter().flat_map(|&[b, c]| [[b, c], [c, b]]).filter(|side| side[0] > a),
        );
        sides.sort_unstable();
        sides.dedup();
        for fan in sides.chunk_by(|one, other| one[0] == other[0]) {
            for pair in fan.windows(fan.len().min(2)) {
                let ([b, c], d) = (pair[0], pair.get(1).map(|side| side[1]));
                let length = positions[a as usize].distance(positions[b as usize]);
                let areas =
                    [area(positions, [a, b, c]), d.map_or(0.0, |d| area(positions, [a, b, d]))];
                let shape = length * length / (areas[0] + areas[1]).max(least_area);
                let edge = Edge { length, shape, ..bytemuck::Zeroable::zeroed() };
                constraints.push(match d {
                    Some(d) if 2.0 * areas[0].min(areas[1]) > SLIVER * length * length => {
                        let angle = angle([a, b, c, d].map(|corner| positions[corner as usize]));
                        ([a, b, c, d], Edge { angle, bends: 1, ..edge })
                    }
                    _ => ([a, b, a, b], edge),
                });
            }
        }
    }
    constraints
}

/// Zero where the triangles `abc` and `abd` lie flat. It does not depend on their winding.
fn angle([a, b, c, d]: [Vec3; 4]) -> f32 {
    let (near, far) = ((b - a).cross(c - a).normalize(), (d - a).cross(b - a).normalize());
    near.cross(far).dot((b - a).normalize()).atan2(near.dot(far))
}

/// Both ways along each edge, and from wing to wing with the triangles laid flat. The second kind
/// takes most of the zigzag out of a shortest path.
fn paths(positions: &[Vec3], constraints: &[Constraint]) -> Lists<(u32, f32)> {
    let mut ways = Vec::with_capacity(2 * constraints.len());
    for &(corners @ [a, b, c, d], edge) in constraints {
        ways.push((a, b, edge.length));
        if edge.bends == 1 {
            ways.extend(
                across(corners.map(|corner| positions[corner as usize]))
                    .map(|length| (c, d, length)),
            );
        }
    }
    let both =
        ways.iter().flat_map(|&(from, to, length)| [(from, (to, length)), (to, (from, length))]);
    Lists::new(positions.len(), both)
}

/// The distance from `c` to `d` over the triangles, if the straight way crosses the edge `ab`.
fn across([a, b, c, d]: [Vec3; 4]) -> Option<f32> {
    let (axis, length) = (b - a).normalize_and_length();
    let [near, far] =
        [c - a, d - a].map(|wing| Vec2::new(wing.dot(axis), wing.cross(axis).length()));
    let way = Vec2::new(far.x - near.x, far.y + near.y);
    (0.0..=length).contains(&(near.x + way.x * near.y / way.y)).then(|| way.length())
}
