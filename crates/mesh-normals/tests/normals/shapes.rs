//! Meshes whose normals are known, and the awkward ones that real files hold.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use mesh_normals::{Table, Topology, Weighting, vertex_normals};
use test_support::{assert_error, baseline_gpu};

use crate::{WEIGHTINGS, assert_within, corners, count, cube, grid, on_both, welded_soup};

fn assert_normals(points: &[Vec3], indices: &[u32], expected: &[Vec3]) {
    let topology = Topology::new(count(points), indices).unwrap();
    for normals in WEIGHTINGS.iter().flat_map(|&weighting| on_both(&topology, points, weighting)) {
        assert_within(&normals, expected, 0.01);
    }
}

#[test]
fn each_weighting_weighs_as_it_says() {
    // At the origin: area 2 and 90° facing z, then area 1/2 and 45° facing x.
    let points =
        [[0., 0., 0.], [2., 0., 0.], [0., 2., 0.], [0., 1., 0.], [0., 1., 1.]].map(Vec3::from);
    let topology = Topology::new(5, &[0_u16, 1, 2, 0, 3, 4]).unwrap();
    for (weighting, z) in WEIGHTINGS.into_iter().zip([4.0, 2.0, 1.0]) {
        for normals in on_both(&topology, &points, weighting) {
            assert_within(&normals[..1], &[Vec3::new(1.0, 0.0, z).normalize()], 0.01);
        }
    }
}

#[test]
fn angle_weights_ignore_how_faces_are_cut() {
    let (points, topology) = cube();
    let outwards: Vec<_> = points.iter().map(|point| point.normalize()).collect();
    for normals in on_both(&topology, &points, Weighting::Angle) {
        assert_within(&normals, &outwards, 0.01);
    }
}

#[test]
fn empty_meshes_work_and_unreferenced_vertices_get_zero() {
    assert_normals(&[], &[], &[]);
    assert_normals(&[Vec3::ONE], &[], &[Vec3::ZERO]);
    let points = [Vec3::ONE, Vec3::ZERO, Vec3::X, Vec3::Y];
    assert_normals(&points, &[1, 2, 3], &[Vec3::ZERO, Vec3::Z, Vec3::Z, Vec3::Z]);
}

#[test]
fn degenerate_triangles_add_nothing_however_large() {
    // Only rounding keeps these three off one line, and that rounding outweighs the real triangle.
    let far = Vec3::new(123.456, 789.012, -345.678);
    let points = [Vec3::ZERO, Vec3::X * 1e-3, Vec3::Y * 1e-3, far, far * 1.7, far];
    let indices = [0, 1, 2, 0, 3, 4, 0, 3, 5, 0, 0, 1, 2, 2, 2];
    assert_normals(&points, &indices, [[Vec3::Z; 3], [Vec3::ZERO; 3]].as_flattened());
}

#[test]
fn a_triangle_and_its_reverse_cancel() {
    let points = [[0.1, 0.2, 0.3], [1.7, 0.9, -0.4], [-0.6, 1.3, 2.2]].map(Vec3::from);
    assert_normals(&points, &[0, 1, 2, 0, 2, 1], &[Vec3::ZERO; 3]);
}

#[test]
fn fans_of_every_size_work_open_closed_and_in_any_order() {
    let turn = Quat::from_scaled_axis(Vec3::new(0.4, -1.0, 2.0));
    for (spokes, gaps) in (3..14).chain([10_000]).flat_map(|n| [(n, 0), (n, 1), (n, n / 2)]) {
        let rim = |at: u32| {
            let (sin, cos) = (TAU * at as f32 / spokes as f32).sin_cos();
            turn * Vec3::new(cos, sin, 0.3 * sin * sin - 0.5)
        };
        let points: Vec<_> = (0..spokes).map(rim).chain([Vec3::ZERO]).collect();
        let scrambled = (0..spokes).map(|at| at * 7919 % spokes);
        let kept = scrambled.filter(|at| at % 2 == 1 || at / 2 >= gaps);
        let indices: Vec<_> = kept.flat_map(|at| [spokes, at, (at + 1) % spokes]).collect();
        let topology = Topology::new(spokes + 1, &indices).unwrap();
        for weighting in WEIGHTINGS {
            let [cpu, gpu] = on_both(&topology, &points, weighting);
            assert!(cpu[spokes as usize].dot(turn * Vec3::Z) > 0.5);
            assert_within(&gpu, &cpu, 0.05);
        }
    }
}

#[test]
fn fans_too_long_for_the_drivers_loops_are_refused_and_the_longest_allowed_are_right() {
    // Two fans whose hubs fall to one thread. Only the last triangle of each has any area.
    let fans = |spokes: u32| {
        let mut points = vec![Vec3::ZERO; 129];
        points.extend((0..spokes).map(|at| Vec3::X * (1 + at) as f32));
        *points.last_mut().unwrap() = Vec3::Y;
        let fan = |hub| (129..128 + spokes).flat_map(move |at| [hub, at, at + 1]);
        let indices: Vec<_> = fan(0).chain(fan(128)).collect();
        (Topology::new(count(&points), &indices).unwrap(), points)
    };
    let (topology, points) = fans(65_534);
    let [_, normals] = on_both(&topology, &points, Weighting::Uniform);
    assert_within(&[normals[0], normals[128]], &[Vec3::Z; 2], 0.01);

    let (topology, points) = fans(66_000);
    if baseline_gpu().max_loop_iterations().is_some() {
        assert_error(Table::new(&baseline_gpu(), &topology), &["132002", "limit on loops"]);
    } else {
        let [_, normals] = on_both(&topology, &points, Weighting::Uniform);
        assert_within(&[normals[0], normals[128]], &[Vec3::Z; 2], 0.01);
    }
}

#[test]
fn the_hub_of_a_welded_fan_is_stored_once() {
    let rim = |at: u16| glam::Vec2::from_angle(TAU * f32::from(at % 10_000) / 1e4).extend(0.0);
    let points: Vec<_> = (0..10_000).flat_map(|at| [Vec3::Z, rim(at), rim(at + 1)]).collect();
    let topology = welded_soup(&points);
    assert!(Table::new(&baseline_gpu(), &topology).unwrap().byte_len() < 30_000 * 24);
    for normals in on_both(&topology, &points, Weighting::Area) {
        let hubs: Vec<_> = normals.into_iter().step_by(3).collect();
        assert_within(&hubs, &vec![Vec3::Z; 10_000], 0.05);
    }
}

#[test]
fn grids_agree_around_the_workgroup_size_and_take_four_bytes_a_vertex() {
    for (columns, rows) in [(2, 2), (16, 8), (43, 3), (73, 7), (32, 16), (27, 19), (300, 250)] {
        let (points, topology) = grid(columns, rows);
        let [cpu, gpu] = on_both(&topology, &points, Weighting::Area);
        assert_within(&gpu, &cpu, 0.001);
        let bytes = Table::new(&baseline_gpu(), &topology).unwrap().byte_len();
        assert!(bytes <= 4 * u64::from(columns * rows) + 256, "{bytes}");
    }
}

#[test]
fn a_mesh_without_indices_is_flat_until_it_is_welded() {
    let (points, topology) = grid(9, 8);
    let soup = corners(&topology, &points);
    let facet = |&[a, b, c]: &[Vec3; 3]| [(b - a).cross(c - a).normalize(); 3];
    let flat: Vec<_> = soup.as_chunks().0.iter().flat_map(facet).collect();
    for normals in on_both(&Topology::unindexed(count(&soup)).unwrap(), &soup, Weighting::Area) {
        assert_within(&normals, &flat, 0.001);
    }
    let smooth = vertex_normals(&topology, &points, Weighting::Area).unwrap();
    for normals in on_both(&welded_soup(&soup), &soup, Weighting::Area) {
        assert_within(&normals, &corners(&topology, &smooth), 0.001);
    }
}

#[test]
fn scale_does_not_matter() {
    let (points, topology) = grid(9, 8);
    for weighting in WEIGHTINGS {
        let expected = vertex_normals(&topology, &points, weighting).unwrap();
        for scale in [1e-15, 1e-7, 1e12, 1e18] {
            let scaled: Vec<_> = points.iter().map(|point| point * scale).collect();
            for normals in on_both(&topology, &scaled, weighting) {
                assert_within(&normals, &expected, 0.01);
            }
        }
    }
}

#[test]
fn no_position_gives_nan_or_spoils_distant_vertices() {
    let (points, topology) = grid(9, 8);
    for weighting in WEIGHTINGS {
        let expected = vertex_normals(&topology, &points, weighting).unwrap();
        for bad in [f32::NAN, f32::INFINITY, f32::MAX, 1e30, 1e-25, 1e-42, 0.0] {
            let mut points = points.clone();
            points[..18].iter_mut().for_each(|point| *point *= bad);
            points[20].x = bad;
            for normals in on_both(&topology, &points, weighting) {
                assert!(normals.iter().all(|n| n.is_normalized() || *n == Vec3::ZERO), "{bad}");
                assert_within(&normals[36..], &expected[36..], 0.01);
            }
        }
    }
}

#[test]
fn bad_indices_and_lengths_are_named() {
    assert_error(
        Topology::new(3, &[0_u32, 1, 2, 2, 7, 0]),
        &["index 7", "triangle 1", "3 vertices"],
    );
    assert_error(Topology::new(3, &[0_u16, 1, 3]), &["index 3"]);
    assert_error(Topology::new(3, &[0_u16, 1, 2, 0]), &["4 corners"]);
    assert_error(Topology::unindexed(4), &["4 corners"]);
    assert_error(Topology::unindexed(u32::MAX), &["4294967295", "limit"]);
    let (points, topology) = cube();
    assert_error(vertex_normals(&topology, &points[1..], Weighting::Area), &["7 vertices", "8"]);
    let huge = Topology::new(1 << 26, &[0_u32, 1, 2]).unwrap();
    assert_error(Table::new(&baseline_gpu(), &huge), &["max_storage_buffer_binding_size"]);
}
