//! Real meshes, against libigl's `per_vertex_normals`.

use glam::Vec3;
use mesh_normals::Topology;
use test_support::{data, data_test};

use crate::{WEIGHTINGS, assert_within, count, on_both};

/// Reads the positions and the triangles of a tidy OBJ file.
fn read(name: &str) -> (Vec<Vec3>, Topology) {
    let (mut points, mut indices) = (Vec::new(), Vec::new());
    for line in std::fs::read_to_string(data(&format!("meshes/{name}.obj"))).unwrap().lines() {
        let index = |word: &str| word.split('/').next().unwrap().parse::<u32>().unwrap() - 1;
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["v", x, y, z] => points.push(Vec3::from([x, y, z].map(|word| word.parse().unwrap()))),
            ["f", a, b, c] => indices.extend([a, b, c].map(index)),
            _ => {}
        }
    }
    let topology = Topology::new(count(&points), &indices).unwrap();
    (points, topology)
}

#[data_test]
fn unwelded_normals_are_libigls() {
    for name in ["spot", "stanford-bunny", "teapot"] {
        let (points, topology) = read(name);
        for (weighting, word) in WEIGHTINGS.into_iter().zip(["area", "angle", "uniform"]) {
            let bytes = std::fs::read(data(&format!("meshes/expected/{name}.{word}.normals.f32")));
            let mut expected: Vec<Vec3> = bytemuck::pod_collect_to_vec(&bytes.unwrap());
            expected
                .iter_mut()
                .filter(|n| n.is_nan())
                .for_each(|unreferenced| *unreferenced = Vec3::ZERO);
            for normals in on_both(&topology, &points, weighting) {
                assert_within(&normals, &expected, 0.01);
            }
        }
    }
}

#[data_test]
fn the_bunny_has_the_same_normals_tiny_and_huge() {
    let (points, topology) = read("stanford-bunny");
    for weighting in WEIGHTINGS {
        let [expected, _] = on_both(&topology, &points, weighting);
        for scale in [1e-7, 1e12] {
            let scaled: Vec<_> = points.iter().map(|point| point * scale).collect();
            for normals in on_both(&topology, &scaled, weighting) {
                assert_within(&normals, &expected, 0.05);
            }
        }
    }
}

#[data_test]
fn non_manifold_and_degenerate_files_agree_on_gpu_and_cpu() {
    for (points, topology) in ["beetle", "spider"].map(read) {
        for weighting in WEIGHTINGS {
            let [cpu, gpu] = on_both(&topology, &points, weighting);
            assert!(cpu.iter().filter(|normal| normal.is_normalized()).count() > 700);
            assert_within(&gpu, &cpu, 0.05);
        }
    }
}
