//! Coarsening a mesh. An evenly spaced subset of each level's nodes, the *seeds*, becomes the next
//! level. Interpolation weights fall with the distance from a seed, and reach only the nodes that
//! are connected to it nearby.

use std::collections::VecDeque;

use glam::{Mat3, UVec2, UVec4, Vec3, Vec4};

use super::{Level, Matrix, spacings, stretch_eigenvalue};
use crate::pattern::lists::Lists;
use crate::pattern::tables::Heap;
use crate::pattern::triangles::{Boundary, Triangles};
use crate::{NONE, word};

/// A link to a child or a parent is one word: its weight in these low bits, and its index above.
pub(crate) const WEIGHT_BITS: u32 = 8;
/// The sum of a child's integer weights. It is exact, which conserves momentum.
pub(crate) const WEIGHT_SUM: u32 = 255;
/// The least distance between seeds, and the radius of a seed's weights, in the level's spacings.
const GAP: f32 = 1.1;
const REACH: f32 = 1.55;
/// A mesh with more than this many particles to a coarsest spacing can dimple between nodes, which
/// stiffens it as corrugation does. Its seeds are then `FINE_GAP` apart.
const FINE_MESH: f32 = 3.5;
const FINE_GAP: f32 = 0.7;
/// Regularizes the covariance of a node's parents, which is singular if they are collinear or
/// coplanar. In squared spacings.
const MIN_VARIANCE: f32 = 0.02;

#[derive(Clone, Copy)]
struct Node {
    position: Vec3,
    boundary: Boundary,
}

pub(in crate::pattern) fn of_mesh(
    mut matrix: Matrix,
    mesh: &Triangles<'_>,
    mut areas: Vec<f32>,
    heap: &mut Heap,
) -> Vec<Level> {
    let size = |areas: &[f32]| UVec2::new(word(areas.len()), 1);
    let mut levels = vec![Level::new(size(&areas), matrix.eigenvalue_bound(&areas))];
    let nodes = (0..)
        .zip(mesh.positions)
        .map(|(at, &position)| Node { position, boundary: mesh.boundary(at) });
    let mut nodes: Vec<_> = nodes.collect();
    let spacings = spacings(levels[0].max_eigenvalues.x, largest_piece(&matrix, mesh.positions));
    let typical_edge = (areas.iter().sum::<f32>() / areas.len() as f32).sqrt();
    let is_fine = spacings.last().is_some_and(|&coarsest| coarsest > FINE_MESH * typical_edge);
    let gap = if is_fine { FINE_GAP } else { GAP };
    for spacing in spacings {
        let (seeds, packed) = cluster(&matrix, &nodes, spacing, gap);
        let links = packed.iter().zip(0..).flat_map(|(parents, child)| {
            let each = parents.to_array().into_iter();
            let each =
                each.map(move |word| (child, word >> WEIGHT_BITS, word % (1 << WEIGHT_BITS)));
            each.filter(|&(.., weight)| weight > 0)
        });
        let share = |weight: u32| weight as f32 / WEIGHT_SUM as f32;
        let upwards = links.clone().map(|(child, parent, weight)| (child, (parent, share(weight))));
        let downwards =
            links.clone().map(|(child, parent, weight)| (parent, (child, share(weight))));
        let stored = links.map(|(child, parent, weight)| (parent, child << WEIGHT_BITS | weight));
        let children = Lists::new(seeds.len(), downwards);

        matrix = matrix.galerkin(&children, &Lists::new(packed.len(), upwards));
        let weighted = |&(child, weight): &(u32, f32)| weight * areas[child as usize];
        areas =
            (0..children.count()).map(|at| children.of(at).iter().map(weighted).sum()).collect();
        let mut level = Level::new(size(&areas), matrix.max_eigenvalues(&areas));
        level.max_eigenvalues.x = level.max_eigenvalues.x.max(stretch_eigenvalue(spacing));
        level.areas = heap.add(&areas);
        level.children = heap.add_lists(&Lists::new(seeds.len(), stored));
        let below = levels.len() - 1;
        levels[below].parents = heap.add(&packed);
        levels.push(level);
        nodes = seeds;
    }
    levels
}

/// The longest diagonal among the bounding boxes of the connected pieces.
fn largest_piece(matrix: &Matrix, positions: &[Vec3]) -> f32 {
    let (mut visited, mut stack, mut largest) = (vec![false; positions.len()], Vec::new(), 0.0_f32);
    for (seed, &position) in (0..).zip(positions) {
        let (mut low, mut high) = (position, position);
        stack.push(seed);
        while let Some(node) = stack.pop() {
            for &(other, _) in matrix.0.of(node) {
                if !std::mem::replace(&mut visited[other as usize], true) {
                    let position = positions[other as usize];
                    (low, high) = (low.min(position), high.max(position));
                    stack.push(other);
                }
            }
        }
        largest = largest.max(low.distance(high));
    }
    largest
}

/// A node's five nearest seeds, nearest first, each with how close it is: 1 at the seed, and 0 at
/// the end of its reach.
type Nearest = [(u32, f32); 5];

/// Picks the nodes of the next level, its seeds. Returns them, and the parents of each node.
fn cluster(matrix: &Matrix, nodes: &[Node], spacing: f32, gap: f32) -> (Vec<Node>, Vec<UVec4>) {
    let mut nearest: Vec<Nearest> = vec![[(0, 0.0); 5]; nodes.len()];
    let (mut covered, mut visited_by) = (vec![false; nodes.len()], vec![NONE; nodes.len()]);
    let (mut seeds, mut stack, mut candidates) = (Vec::new(), Vec::new(), VecDeque::new());
    // Corners and borders are seeded first: interpolation cannot rotate cloth beyond the outermost
    // seeds.
    let starts =
        [Boundary::Corner, Boundary::Border, Boundary::Inside].into_iter().flat_map(|boundary| {
            (0..word(nodes.len())).filter(move |&node| nodes[node as usize].boundary == boundary)
        });
    for start in starts {
        candidates.push_back(start);
        while let Some(node) = candidates.pop_front() {
            if covered[node as usize] {
                continue;
            }
            let (seed, centre) = (word(seeds.len()), nodes[node as usize]);
            seeds.push(centre);
            visited_by[node as usize] = seed;
            let mut outside = Vec::new();
            stack.push((node, 0.0));
            while let Some((node, distance)) = stack.pop() {
                insert_sorted(&mut nearest[node as usize], (seed, 1.0 - distance / REACH));
                covered[node as usize] |= distance < gap;
                if !covered[node as usize] && nodes[node as usize].boundary == centre.boundary {
                    outside.push((node, distance));
                }
                for &(other, _) in matrix.0.of(node) {
                    if std::mem::replace(&mut visited_by[other as usize], seed) != seed {
                        let distance =
                            nodes[other as usize].position.distance(centre.position) / spacing;
                        stack.extend((distance < REACH).then_some((other, distance)));
                    }
                }
            }
            // The next seeds are taken from just outside this one, which packs them evenly.
            outside.sort_by(|a, b| a.1.total_cmp(&b.1));
            candidates.extend(outside.into_iter().map(|(node, _)| node));
        }
    }
    let parents = nearest.into_iter().zip(nodes).map(|(nearest, node)| {
        parents(nearest, |seed| (seeds[seed as usize].position - node.position) / spacing)
    });
    let parents = parents.collect();
    (seeds, parents)
}

fn insert_sorted(nearest: &mut Nearest, seed: (u32, f32)) {
    if let Some(at) = nearest.iter().position(|known| seed.1 > known.1) {
        nearest[at..].rotate_right(1);
        nearest[at] = seed;
    }
}

/// A node's four packed links to its parents. `offset_to` gives the vector from the node to a seed.
fn parents([four @ .., fifth]: Nearest, offset_to: impl Fn(u32) -> Vec3) -> UVec4 {
    let normalized = |weights: Vec4| weights / weights.element_sum().max(f32::MIN_POSITIVE);
    // Subtracting the fifth seed's closeness keeps the weights continuous where the nearest four
    // change.
    let shares = normalized(Vec4::from(four.map(|seed| seed.1 - fifth.1)) + Vec4::X * 1e-6);

    // Moving least squares: adjusts the weights so that they reproduce linear functions. A level
    // can then rotate the cloth without rippling it.
    let offsets = four.map(|seed| offset_to(seed.0));
    let centre: Vec3 = (0..4).map(|at| shares[at] * offsets[at]).sum();
    let offsets = offsets.map(|offset| offset - centre);
    let square =
        |offset: Vec3| Mat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z);
    let variance: Mat3 = (0..4).map(|at| square(offsets[at]) * shares[at]).sum();
    let tilt = (variance + Mat3::IDENTITY * MIN_VARIANCE).inverse() * centre;
    let shares =
        normalized(shares * Vec4::from(offsets.map(|offset| (1.0 - offset.dot(tilt)).max(0.0))));

    // Rounding the running total keeps the sum exact.
    let totals = [shares.x, shares.x + shares.y, 1.0 - shares.w, 1.0];
    let totals = (Vec4::from(totals) * WEIGHT_SUM as f32).round().as_uvec4();
    let [first, second, third] = [totals.x, totals.y, totals.z.max(totals.y)];
    let weights = UVec4::new(first, second - first, third - second, WEIGHT_SUM - third);
    UVec4::from(four.map(|seed| seed.0)) << WEIGHT_BITS | weights
}
