//! Random triangle soups: non-manifold, inconsistently wound, degenerate and duplicated at once.

use glam::{DVec3, Vec3};
use mesh_normals::{Topology, Weighting, Weld, vertex_normals};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{WEIGHTINGS, count, kernels, on_gpu};

/// Points on a small lattice, which often coincide or line up, and whose cross products are exact.
fn soup() -> impl Strategy<Value = (Vec<Vec3>, Vec<u32>)> {
    let point = [-4_i8..5, -4..5, -4..5].prop_map(|p| Vec3::from(p.map(f32::from)));
    prop_oneof![vec(point.clone(), 1..12), vec(point, 12..300)].prop_flat_map(|points| {
        let index = 0..count(&points);
        let triangles = vec([index.clone(), index.clone(), index], 0..200);
        (Just(points), triangles.prop_map(|triangles| triangles.concat()))
    })
}

/// The definition, in `f64`: for each vertex the weighted sum, and the sum of the weights.
fn sums(points: &[Vec3], indices: &[u32], weighting: Weighting, weld: bool) -> Vec<(DVec3, f64)> {
    let mut sums = vec![(DVec3::ZERO, 0.0); points.len()];
    for &[a, b, c] in indices.as_chunks().0 {
        for corner in [[a, b, c], [b, c, a], [c, a, b]] {
            let [p, q, r] = corner.map(|vertex| points[vertex as usize].as_dvec3());
            let Some(normal) = (q - p).cross(r - p).try_normalize() else { continue };
            let weight = match weighting {
                Weighting::Area => (q - p).cross(r - p).length(),
                Weighting::Angle => (q - p).angle_between(r - p),
                _ => 1.0,
            };
            for (vertex, (sum, point)) in (0..).zip(sums.iter_mut().zip(points)) {
                if vertex == corner[0] || (weld && point.as_dvec3() == p) {
                    *sum = (sum.0 + weight * normal, sum.1 + weight);
                }
            }
        }
    }
    sums
}

#[test]
fn gpu_and_cpu_follow_the_definition_on_random_soups() {
    for gpu in test_support::gpus() {
        let kernels = WEIGHTINGS.map(|weighting| kernels(&gpu, weighting));
        let config = ProptestConfig { cases: 128, failure_persistence: None, ..Default::default() };
        proptest!(config, |((points, indices) in soup(), which in 0..3_usize, weld: bool)| {
            let mut topology = Topology::new(count(&points), &indices)?;
            if weld {
                topology = topology.welded(Weld::exact(&points)?)?;
            }
            let cpu = vertex_normals(&topology, &points, WEIGHTINGS[which])?;
            let gpu = on_gpu(&gpu, &kernels[which], &topology, &points);
            let sums = sums(&points, &indices, WEIGHTINGS[which], weld);
            for (vertex, (sum, weights)) in sums.into_iter().enumerate() {
                let (cpu, gpu) = (cpu[vertex], gpu[vertex]);
                if sum.length() <= 1e-9 * weights {
                    // A GPU's angles are too rough to cancel within the rounding of a sum.
                    let rough = WEIGHTINGS[which] == Weighting::Angle && weights > 0.0;
                    prop_assert_eq!(cpu, Vec3::ZERO, "vertex {}", vertex);
                    prop_assert!(gpu == cpu || (rough && gpu.is_normalized()), "vertex {vertex}");
                    continue;
                }
                // Rounding counts for more the more the triangles cancel.
                let tolerance = 1e-4 * weights / sum.length();
                for (a, b) in [(cpu.as_dvec3(), sum.normalize()), (cpu.as_dvec3(), gpu.as_dvec3())] {
                    prop_assert!(a.distance(b) < tolerance, "vertex {vertex}: {a} and {b}");
                }
            }
        });
    }
}
