//! Grouping vertices.

use glam::Vec3;
use mesh_normals::{Topology, Weld};
use proptest::prelude::*;
use test_support::assert_error;

#[test]
fn exact_welds_join_both_zeros_and_nothing_else() {
    let points = [[0.0, 1.0, 2.0], [1e-40, 1.0, 2.0], [-0.0, 1.0, 2.0], [1e-40, 1.0, 2.0]];
    for weld in [Weld::exact(&points).unwrap(), Weld::within(&points, 0.0).unwrap()] {
        assert_eq!((weld.groups(), weld.firsts()), (&[0, 1, 0, 1][..], &[0, 1][..]));
    }
}

#[test]
fn keys_and_values_refine_groups() {
    let weld = Weld::by_key("abaab".chars()).unwrap();
    assert_eq!(weld.groups(), [0, 1, 0, 0, 1]);
    let split = weld.split_by(&[[0.0], [0.0], [1.0], [-0.0], [0.0]]).unwrap();
    assert_eq!((split.groups(), split.firsts()), (&[0, 1, 2, 0, 1][..], &[0, 1, 2][..]));
}

#[test]
fn extreme_positions_and_distances_are_safe() {
    let points =
        [f32::NAN, f32::INFINITY, f32::MAX, f32::MAX, -0.0, 0.0, f32::NAN].map(Vec3::splat);
    for distance in [1e-44, 1.0, 1e30] {
        assert_eq!(Weld::within(&points, distance).unwrap().groups(), [0, 1, 2, 2, 3, 3, 4]);
    }
}

#[test]
fn misuse_is_named() {
    let points = [Vec3::ZERO; 2];
    assert_error(Weld::within(&points, -1.0), &["distance -1"]);
    assert_error(Weld::within(&points, f32::NAN), &["distance NaN"]);
    let weld = Weld::exact(&points).unwrap();
    assert_error(weld.split_by(&[[0.0; 2]]), &["1 vertices", "has 2"]);
    assert_error(Topology::unindexed(3).unwrap().welded(weld), &["2 vertices", "has 3"]);
}

proptest! {
    #[test]
    fn a_distance_weld_equals_a_search_of_every_group(
        points in prop::collection::vec([-2.0..2.0_f32, -2.0..2.0, -2.0..2.0], 0..300),
        distance in 0.01..0.6_f32,
    ) {
        let weld = Weld::within(&points, distance)?;
        let mut firsts = Vec::new();
        for (point, &group) in points.iter().map(|&p| Vec3::from(p).as_dvec3()).zip(weld.groups()) {
            let near = firsts.iter().position(|&first| point.distance(first) <= distance.into());
            prop_assert_eq!(group as usize, near.unwrap_or(firsts.len()));
            firsts.extend(near.is_none().then_some(point));
        }
        prop_assert_eq!(weld.firsts().len(), firsts.len());
    }
}
