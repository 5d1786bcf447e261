//! Garments that meet each other.

use cloth::glam::{Affine3A, Vec3};
use cloth::{Fabric, GarmentId};

use crate::rig::*;

const THICKNESS: f32 = Fabric::COTTON.thickness;

/// A level square metre that is all pins and faces up, and a free square at `height` over it.
fn over_pinned_sheet(layers: [Option<u16>; 2], height: f32, fabric: Fabric) -> (Rig, GarmentId) {
    let mut rig = Rig::new(&square(6, &pinned(0..36)), flat(0.0), fabric);
    let free = rig.add(&swatch(5, 0.3), flat(height) * Affine3A::from_rotation_z(0.3));
    rig.garment().set_layer(layers[0]);
    rig.edit(free).set_layer(layers[1]);
    (rig, free)
}

#[test]
fn garments_collide_only_if_both_have_a_layer() {
    let (mut rig, free) = over_pinned_sheet([None; 2], 0.05, IDEAL);
    for layers in
        [[None, None], [Some(0), None], [None, Some(1)], [Some(3), Some(3)], [Some(0), Some(1)]]
    {
        rig.garment().set_layer(layers[0]);
        rig.edit(free).set_layer(layers[1]);
        rig.edit(free).reset();
        rig.run(3);
        let height = mean(&rig.positions_of(free)).y;
        match layers {
            [Some(_), Some(_)] => assert_near(height, THICKNESS, 0.25),
            _ => assert_near(0.05 - height, G * 0.09 / 2.0, 0.01),
        }
    }
}

#[test]
fn a_higher_layer_comes_back_out_and_an_equal_one_keeps_its_side() {
    for (layer, side) in [(1, 1.0), (0, -1.0)] {
        let (mut rig, free) =
            over_pinned_sheet([Some(0), Some(layer)], -0.01, Fabric::COTTON.damping(10.0));
        // It is pressed against the side that it should end on.
        rig.set_gravity(Vec3::NEG_Y * G * side);
        rig.run(5);
        for point in rig.positions_of(free) {
            assert_near(point.y, side * THICKNESS, 0.25);
        }
    }
}

#[test]
fn a_garment_that_falls_on_a_hanging_one_never_crosses_it() {
    for layers in [[0, 0], [0, 1]] {
        let mut rig = Rig::new(&square(8, &pinned([0, 7, 56, 63])), flat(0.0), Fabric::JERSEY);
        let falling = rig.add(&swatch(7, 0.5), flat(0.3) * Affine3A::from_rotation_x(0.5));
        rig.edit(falling).set_fabric(Fabric::DENIM.drag(0.0)).unwrap();
        rig.garment().set_layer(Some(layers[0]));
        rig.edit(falling).set_layer(Some(layers[1]));
        for frame in 0..40 {
            rig.step(FRAME);
            assert_eq!(rig.mesh_of(falling).crossings(&rig.mesh_of(rig.id)), 0, "frame {frame}");
        }
        assert_below(mean(&rig.positions_of(falling)).y.abs(), 0.15);
    }
}

#[test]
fn a_layer_on_a_sloping_one_obeys_coulomb() {
    // The friction between two fabrics is the mean of theirs.
    let (mut rig, free) = over_pinned_sheet([Some(0); 2], THICKNESS, IDEAL.friction(0.3));
    rig.edit(free).set_fabric(IDEAL.friction(0.7)).unwrap();
    for degrees in [22.0_f32, 35.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        rig.set_gravity(G * Vec3::new(sin, -cos, 0.0));
        rig.edit(free).reset();
        rig.run(4);
        let slid = mean(&rig.positions_of(free)).x;
        match sin / cos < 0.5 {
            true => assert_below(slid.abs(), 1e-3),
            false => assert_near(2.0 * slid / 0.16, G * (sin - 0.5 * cos), 0.1),
        }
    }
}

#[test]
fn garments_that_collide_keep_their_momentum() {
    // A square falls for a tenth of a second, and then coasts into one of the same mass.
    let mut rig = Rig::new(&swatch(5, 0.3), flat(0.1), IDEAL);
    rig.garment().set_layer(Some(0));
    rig.run(1);
    rig.set_gravity(Vec3::ZERO);
    let struck = rig.add(&swatch(5, 0.3), flat(0.0) * Affine3A::from_rotation_z(0.05));
    rig.edit(struck).set_layer(Some(0));
    let (before, after) = (rig.run(1), rig.run(1));
    let speed =
        |part: std::ops::Range<usize>| (mean(&before[part.clone()]).y - mean(&after[part]).y) / 0.1;
    assert_near(speed(0..50), G * 0.1 / 2.0, 0.1);
    assert_below(speed(0..25), speed(25..50) + 0.05);
}
