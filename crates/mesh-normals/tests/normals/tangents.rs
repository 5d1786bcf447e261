//! Tangents from texture coordinates.

use glam::{Quat, Vec2, Vec3, Vec4};
use gpu_core::Buffer;
use mesh_normals::{Attribute, Table, Tangents, TangentsOptions, Topology, Weighting, Weld};
use test_support::{FutureExt, assert_error, baseline_gpu};

use crate::{assert_within, corners, count, grid, on_both};

/// The normal and the tangent of each vertex. Checks that they are orthonormal, and the same whichever
/// inputs share the buffer of tangents.
fn frames(topology: &Topology, points: &[Vec3], uvs: &[Vec2], flip_v: bool) -> Vec<(Vec3, Vec4)> {
    let gpu = baseline_gpu();
    let kernels = Tangents::new(&gpu, &TangentsOptions::default().flip_v(flip_v)).unwrap();
    let table = Table::new(&gpu, topology).unwrap();
    let [normals, _] = on_both(topology, points, Weighting::Angle);
    let vertex = |v: usize| {
        [&points[v].to_array()[..], &normals[v].to_array(), &uvs[v].to_array(), &[f32::NAN; 4]]
            .concat()
    };
    let vertices: Vec<_> = (0..points.len()).flat_map(vertex).collect();
    let results = [0b000, 0b111, 0b101, 0b010].map(|shared| {
        let buffers = [(); 2].map(|()| Buffer::from_slice(&gpu, "vertices", &vertices).unwrap());
        let [p, n, uv] =
            [0, 1, 2].map(|i| Attribute::new(&buffers[shared >> i & 1], 12 * i as u64, 48));
        let tangents = Attribute::new(&buffers[1], 32, 48);
        gpu.submit(|batch| kernels.compute(batch, &table, p, n, uv, tangents)).unwrap();
        let floats = buffers[1].read(..).block_on().unwrap();
        floats.chunks(12).map(|vertex| Vec4::from_slice(&vertex[8..])).collect::<Vec<_>>()
    });
    assert!(results.iter().all(|tangents| *tangents == results[0]));
    for (normal, tangent) in normals.iter().zip(&results[0]) {
        let square =
            tangent.truncate().is_normalized() && normal.dot(tangent.truncate()).abs() < 1e-3;
        assert!(square && tangent.w.abs() == 1.0, "{tangent} for {normal}");
    }
    normals.into_iter().zip(results[0].clone()).collect()
}

#[test]
fn tangents_follow_u_and_bitangents_v_at_any_turn_scale_and_handedness() {
    let (points, topology) = grid(7, 6);
    let turn = Quat::from_scaled_axis(Vec3::new(1.0, -0.4, 0.8));
    let (u, v) = (Vec2::new(0.6, 0.8), Vec2::new(-0.8, 0.6));
    for (v, flip_v, scale) in [(v, false, 1.0), (-v, false, 1e-9), (v, true, 1e12)] {
        let uvs: Vec<_> = points
            .iter()
            .map(|p| Vec2::new(u.dot(p.truncate()), v.dot(p.truncate())) / 99.0)
            .collect();
        let flat: Vec<_> = points.iter().map(|point| turn * point.with_z(0.0) * scale).collect();
        let up = turn * v.extend(0.0) * if flip_v { -1.0 } else { 1.0 };
        for (normal, tangent) in frames(&topology, &flat, &uvs, flip_v) {
            let bitangent = normal.cross(tangent.truncate()) * tangent.w;
            assert_within(&[tangent.truncate(), bitangent], &[turn * u.extend(0.0), up], 0.01);
        }
    }
}

#[test]
fn tangents_go_round_a_tube() {
    let (points, topology) = grid(40, 4);
    let uvs: Vec<_> = points.iter().map(|point| point.truncate()).collect();
    let tube: Vec<_> =
        uvs.iter().map(|uv| Vec2::from_angle(0.1 * uv.x).extend(0.1 * uv.y)).collect();
    let frames = frames(&topology, &tube, &uvs, false);
    for vertex in (0..160).filter(|vertex| !matches!(vertex % 40, 0 | 39)) {
        assert_within(&[frames[vertex].1.truncate()], &[Vec3::Z.cross(tube[vertex])], 0.02);
    }
}

#[test]
fn a_weld_split_by_uvs_joins_a_soup_and_keeps_its_seam() {
    let (points, topology) = grid(7, 6);
    let uvs: Vec<_> = points.iter().map(|point| point.truncate()).collect();
    let expected = corners(&topology, &frames(&topology, &points, &uvs, false));
    let (soup, mut uvs) = (corners(&topology, &points), corners(&topology, &uvs));
    // The last triangle is an island, with its texture turned round.
    let island = soup.len() - 3;
    uvs[island..].iter_mut().for_each(|uv| *uv = -*uv);
    let weld = Weld::exact(&soup).unwrap().split_by::<2>(bytemuck::cast_slice(&uvs)).unwrap();
    let welded = Topology::unindexed(count(&soup)).unwrap().welded(weld).unwrap();
    let frames = frames(&welded, &soup, &uvs, false);
    for corner in (0..soup.len()).filter(|&corner| soup[corner].y < 4.0) {
        assert_within(&[frames[corner].1.truncate()], &[expected[corner].1.truncate()], 0.01);
    }
    assert!(frames[island..].iter().all(|(_, tangent)| tangent.x < -0.8));
}

#[test]
fn a_shared_mirror_seam_takes_one_side() {
    let (points, topology) = grid(5, 5);
    let points: Vec<_> = points.iter().map(|point| point.with_z(0.0)).collect();
    let uvs: Vec<_> =
        points.iter().map(|point| Vec2::new((point.x - 2.0).abs(), point.y)).collect();
    for (point, (_, tangent)) in points.iter().zip(frames(&topology, &points, &uvs, false)) {
        assert!((tangent.x - tangent.w).abs() < 1e-5 && tangent.w * (point.x - 2.0) >= 0.0);
    }
}

#[test]
fn useless_input_still_gives_a_frame() {
    let (mut points, topology) = grid(5, 5);
    let mut uvs: Vec<_> = points.iter().map(|point| point.truncate()).collect();
    uvs[..10].fill(Vec2::ZERO);
    (uvs[12], uvs[14], points[20], points[24]) = (Vec2::NAN, Vec2::MAX, Vec3::NAN, points[23]);
    assert_eq!(frames(&topology, &points, &uvs, false).len(), 25);
}

#[test]
fn tangents_may_not_overwrite_an_input() {
    let gpu = baseline_gpu();
    let kernels = Tangents::new(&gpu, &TangentsOptions::default()).unwrap();
    let table = Table::new(&gpu, &grid(2, 2).1).unwrap();
    let buffer = Buffer::<f32>::new(&gpu, "vertices", 48).unwrap();
    let [p, n, uv, tangents] = [0, 12, 24, 28].map(|offset| Attribute::new(&buffer, offset, 48));
    let computed = gpu.submit(|batch| kernels.compute(batch, &table, p, n, uv, tangents));
    assert_error(computed, &["tangents at offset 28", "overwrite the texture coordinates"]);
}
