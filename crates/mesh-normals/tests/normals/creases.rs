//! Hard edges.

use glam::{Quat, Vec2, Vec3};
use mesh_normals::{Creases, Topology, Weighting};
use test_support::assert_error;

use crate::{assert_within, corners, count, cube, grid, on_both, welded_soup};

/// Splits, checks that no triangle moved, and returns the GPU's normal at each corner.
fn creased(topology: &Topology, points: &[Vec3], degrees: f32) -> (Creases, Vec<Vec3>) {
    let creases = Creases::new(topology, points, degrees.to_radians()).unwrap();
    let split = creases.split(points).unwrap();
    assert_eq!(split[..points.len()], *points);
    assert_eq!(corners(creases.topology(), creases.sources()), topology.indices());
    let [cpu, gpu] = on_both(creases.topology(), &split, Weighting::Angle);
    assert_within(&gpu, &cpu, 0.01);
    let normals = corners(creases.topology(), &gpu);
    (creases, normals)
}

fn facets(topology: &Topology, points: &[Vec3]) -> Vec<Vec3> {
    let facet = |&[a, b, c]: &[Vec3; 3]| [(b - a).cross(c - a).normalize(); 3];
    corners(topology, points).as_chunks().0.iter().flat_map(facet).collect()
}

#[test]
fn a_cube_is_hard_below_ninety_degrees_and_smooth_from_there() {
    let (points, topology) = cube();
    let turn = Quat::from_scaled_axis(Vec3::new(0.3, 0.5, 0.7));
    let points: Vec<_> = points.iter().map(|&point| turn * point).collect();
    for degrees in [0.0, 30.0, 89.9] {
        let (creases, normals) = creased(&topology, &points, degrees);
        assert_eq!(creases.topology().vertex_count(), 24);
        assert_within(&normals, &facets(&topology, &points), 0.01);
    }
    for degrees in [90.0, 180.0] {
        assert_eq!(creased(&topology, &points, degrees).0.topology(), &topology);
    }
}

#[test]
fn a_welded_cylinder_is_round_across_its_seams_and_sharp_at_its_caps() {
    let rim = |at: u8, z| Vec2::from_angle(f32::from(at % 24) * 15_f32.to_radians()).extend(z);
    let (mut points, mut expected) = (Vec::new(), Vec::new());
    for at in 0..24 {
        let [a, b, c, d] = [rim(at, 0.0), rim(at + 1, 0.0), rim(at + 1, 1.0), rim(at, 1.0)];
        points.extend([a, b, c, a, c, d, Vec3::Z, d, c]);
        expected.extend([a, b, b, a, b, a, Vec3::Z, Vec3::Z, Vec3::Z]);
    }
    let (creases, normals) = creased(&welded_soup(&points), &points, 40.0);
    assert_eq!(creases.topology().vertex_count(), count(&points));
    assert_within(&normals, &expected, 0.01);
}

#[test]
fn a_smooth_mesh_and_its_spare_vertices_are_left_as_they_are() {
    let (mut points, topology) = grid(8, 7);
    points.push(Vec3::ONE);
    let indices = [topology.indices(), &[3, 3, 20]].concat();
    let topology = Topology::new(count(&points), &indices).unwrap();
    assert_eq!(creased(&topology, &points, 60.0).0.topology(), &topology);
}

#[test]
fn a_fin_on_a_sheet_is_hard_and_the_sheet_stays_joined() {
    let points = [Vec3::ZERO, Vec3::Y, Vec3::X, Vec3::Z, Vec3::NEG_X];
    let topology = Topology::new(5, &[0_u32, 2, 1, 0, 1, 3, 0, 1, 4]).unwrap();
    let (creases, normals) = creased(&topology, &points, 30.0);
    assert_eq!(creases.sources(), [0, 1, 2, 3, 4, 0, 1]);
    assert_within(&normals, &facets(&topology, &points), 0.01);
}

#[test]
fn a_triangle_without_area_neither_cuts_a_surface_nor_bridges_a_crease() {
    for (wing, copies) in [(Vec3::new(-1.0, 0.0, 0.1), 0), (Vec3::Z, 2)] {
        // The middle triangle fills the T-junction at vertex 2.
        let points = [Vec3::NEG_Y, Vec3::Y, Vec3::ZERO, Vec3::X, wing];
        let topology = Topology::new(5, &[0_u32, 3, 2, 2, 3, 1, 0, 2, 1, 0, 1, 4]).unwrap();
        let (creases, normals) = creased(&topology, &points, 30.0);
        assert!(creases.sources().len() >= 5 + copies && creases.sources().len() <= 5 + 2 * copies);
        assert_eq!(normals[0].distance(Vec3::Z) < 1e-4, copies > 0);
    }
}

#[test]
fn misuse_is_named() {
    let (points, topology) = cube();
    assert_error(Creases::new(&topology, &points, 30.0), &["angle 30", "radians"]);
    assert_error(Creases::new(&topology, &points, f32::NAN), &["angle NaN"]);
    assert_error(Creases::new(&topology, &points[1..], 1.0), &["7 vertices", "has 8"]);
    let creases = Creases::new(&topology, &points, 1.0).unwrap();
    assert_error(creases.split(&[0; 24]), &["24 vertices", "has 8"]);
}
