//! Lower bounds on geodesic distance, so that particles that are neighbours along the cloth do not
//! collide.
//!
//! The straight distance at rest is not enough, since two layers may be modelled close together. So
//! each particle of a mesh also stores its geodesic distances to three landmarks. By the triangle
//! inequality, two particles are at least as far apart as any of those distances differ.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::UVec4;

use super::lists::Lists;
use super::triangles::Triangles;
use super::{Heap, PatternData};
use crate::{unique_id, word};

const LANDMARKS: u32 = 3;
/// A distance to a landmark is kept in this many bits, and wraps round.
pub(crate) const LANDMARK_BITS: u32 = 10;
/// It is counted in steps of this many median edges.
pub(crate) const LANDMARK_STEP: f32 = 0.25;

impl PatternData {
    /// Each particle's rest position and packed landmark distances, with a unique key for the
    /// table. It is built on first use.
    pub(crate) fn rest_table(&self) -> &(u64, Heap) {
        self.rest.get_or_init(|| {
            let positions: Vec<_> =
                self.particles.iter().map(|particle| particle.position).collect();
            let landmarks = match self.grid {
                Some(_) => vec![0; positions.len()],
                None => {
                    let paths = Triangles::from_sides(&positions, self.sides.clone()).paths();
                    landmark_distances(&paths, LANDMARK_STEP * self.spacing)
                }
            };
            let rows = positions.iter().zip(landmarks).map(|(position, landmarks)| {
                UVec4::from((position.to_array().map(f32::to_bits).into(), landmarks))
            });
            (unique_id(), Heap(rows.collect()))
        })
    }
}

fn landmark_distances(paths: &Lists<(u32, f32)>, step: f32) -> Vec<u32> {
    let count = paths.count() as usize;
    let (mut packed, mut distances) = (vec![0; count], vec![f32::INFINITY; count]);
    let mut to_nearest = vec![f32::INFINITY; count];
    for seed in 0..word(count) {
        if to_nearest[seed as usize].is_finite() {
            continue;
        }
        // Each connected piece adds hashed offsets to its distances, so that separate pieces seem
        // far apart.
        let offsets =
            (seed + 1).wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(0x85eb_ca6b);
        let mut landmark = seed;
        for shift in (0..LANDMARKS).map(|index| index * LANDMARK_BITS) {
            let piece = search(paths, landmark, &mut distances);
            for &particle in &piece {
                let distance = std::mem::replace(&mut distances[particle as usize], f32::INFINITY);
                #[expect(clippy::cast_possible_truncation, reason = "only its low bits are kept")]
                let steps = ((distance / step) as u32).wrapping_add(offsets >> shift);
                packed[particle as usize] |= (steps % (1 << LANDMARK_BITS)) << shift;
                to_nearest[particle as usize] = to_nearest[particle as usize].min(distance);
            }
            let furthest = piece.into_iter().max_by_key(|&at| to_nearest[at as usize].to_bits());
            landmark = furthest.unwrap_or(seed);
        }
    }
    packed
}

/// Dijkstra's search. Fills in `distances`, which start infinite, and returns what it reached.
fn search(paths: &Lists<(u32, f32)>, from: u32, distances: &mut [f32]) -> Vec<u32> {
    distances[from as usize] = 0.0;
    // Distances are not negative, so their bits sort as they do.
    let (mut queue, mut reached) = (BinaryHeap::from([Reverse((0, from))]), Vec::new());
    while let Some(Reverse((bits, particle))) = queue.pop() {
        if distances[particle as usize].to_bits() != bits {
            continue;
        }
        reached.push(particle);
        for &(next, length) in paths.of(particle) {
            let distance = f32::from_bits(bits) + length;
            if distance < distances[next as usize] {
                distances[next as usize] = distance;
                queue.push(Reverse((distance.to_bits(), next)));
            }
        }
    }
    reached
}
