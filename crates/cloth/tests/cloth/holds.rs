//! Grabbing, pinning and letting go of vertices while the cloth runs.

use cloth::glam::{Affine3A, Vec2, Vec3};
use cloth::{Fabric, PatternOptions};

use crate::rig::*;

#[test]
fn a_grabbed_corner_goes_where_it_is_told_and_the_cloth_follows() {
    // Fine enough to have a coarser level, and far from the world's origin.
    for pattern in mesh_and_sheet([16, 16], Vec2::splat(0.3), &PatternOptions::default()) {
        let mut rig = Rig::new(&pattern, shift(20.0, 0.0, 0.0) * flat(0.0), IDEAL.damping(8.0));
        rig.step(0.0);
        let start = rig.positions()[15];
        for frame in 1..=40 {
            // It is grabbed only while it moves, and then stays.
            let goal = start + Vec3::new(0.01, 0.01, 0.0) * frame.min(20) as f32;
            if frame <= 20 {
                rig.garment().grab(15, goal).unwrap();
            }
            rig.step(FRAME * (0.7 + 0.3 * (frame % 3) as f32));
            let positions = rig.positions();
            assert_below(positions[15].distance(goal), 1e-5);
            // Each jerk falls on the one or two edges at the corner.
            let strains = strains(&pattern, &positions);
            assert_below(
                strains.iter().map(|it| it.abs()).sum::<f32>() / strains.len() as f32,
                0.01,
            );
            assert_below(max_abs(strains), 0.25);
        }
        assert_below(mean(&rig.positions()).y, 0.1);
    }
}

#[test]
fn a_vertex_is_pinned_where_it_is_until_it_is_released() {
    for pattern in mesh_and_sheet([5, 5], Vec2::splat(0.3), &PatternOptions::default()) {
        let mut rig = Rig::new(&pattern, Affine3A::IDENTITY, Fabric::COTTON.damping(10.0));
        let caught = rig.run(1)[2];
        rig.garment().pin(2).unwrap();
        // It is pinned to the world, and not to the garment's transform.
        rig.garment().set_transform(shift(1.0, 0.0, 0.0)).unwrap();
        let hanging = rig.run(5);
        assert_eq!(hanging[2], caught);
        assert_near(caught.y - hanging[22].y, 0.3, 0.01);

        rig.garment().set_fabric(IDEAL).unwrap();
        rig.garment().release(2).unwrap();
        assert_near(mean(&hanging).y - mean(&rig.run(3)).y, G * 0.09 / 2.0, 0.02);
    }
}

#[test]
fn released_cloth_is_thrown() {
    let mut rig = Rig::new(&swatch(2, 0.1), Affine3A::IDENTITY, IDEAL);
    rig.set_gravity(Vec3::ZERO);
    let rest = rig.run(1);
    for (vertex, point) in (0..).zip(&rest) {
        rig.garment().grab(vertex, point + Vec3::Z * 0.2).unwrap();
    }
    rig.run(1);
    (0..4).for_each(|vertex| rig.garment().release(vertex).unwrap());
    assert_near(mean(&rig.run(2)).z, 0.6, 0.01);
}

#[test]
fn a_patterns_pins_and_their_attachments_let_go_until_a_reset() {
    for pattern in mesh_and_sheet([5, 5], Vec2::splat(0.3), &pinned(0..5)) {
        let mut rig = Rig::new(&pattern, Affine3A::IDENTITY, IDEAL);
        let hanging = rig.run(1);
        (0..5).for_each(|pin| rig.garment().release(pin).unwrap());
        assert_near(mean(&hanging).y - mean(&rig.run(3)).y, G * 0.09 / 2.0, 0.03);

        rig.garment().grab(12, Vec3::ONE).unwrap();
        rig.garment().reset();
        assert_eq!(rig.run(1), hanging);
    }
}

#[test]
fn a_patterns_pins_can_be_carried_off_by_hand() {
    let pattern = square(4, &pinned([0, 3]));
    let mut rig = Rig::new(&pattern, Affine3A::IDENTITY, Fabric::COTTON.damping(10.0));
    let rest: Vec<_> = pattern.positions().collect();
    for tenth in 1..=10 {
        for pin in [0, 3] {
            rig.garment()
                .grab(pin, rest[pin as usize] + Vec3::NEG_Y * 0.02 * tenth as f32)
                .unwrap();
        }
        rig.step(0.1);
    }
    assert_near(-mean(&rig.positions()).y, 0.2, 0.05);
}

#[test]
fn any_copy_of_a_welded_vertex_holds_them_all() {
    let soup = Mesh::of(&swatch(3, 0.3)).unwelded();
    let copies: Vec<_> = (0..24).filter(|&at| soup.positions[at as usize] == Vec3::ZERO).collect();
    let mut rig = Rig::new(&soup.pattern(&PatternOptions::default()), Affine3A::IDENTITY, IDEAL);
    rig.garment().grab(copies[5], Vec3::Z * 0.05).unwrap();
    let positions = rig.run(1);
    assert_below(
        max_abs(copies.iter().map(|&at| positions[at as usize].distance(Vec3::Z * 0.05))),
        1e-6,
    );
    rig.garment().release(copies[2]).unwrap();
    assert_below(rig.run(3)[copies[0] as usize].y, -0.2);
}

#[test]
fn holds_outlast_a_dropped_step_and_new_garments() {
    let [plain, disturbed] = [false, true].map(|disturbs| {
        let mut rig = Rig::new(&square(4, &pinned([0])), flat(0.0), Fabric::COTTON);
        rig.run(1);
        rig.garment().grab(3, Vec3::new(0.5, 0.1, -0.5)).unwrap();
        rig.garment().pin(12).unwrap();
        rig.garment().release(0).unwrap();
        if disturbs {
            rig.drop_a_step(FRAME);
        }
        rig.run(1);
        if disturbs {
            rig.add(&swatch(8, 1.0), flat(0.0));
        }
        rig.run(1);
        rig.positions_of(rig.id)
    });
    assert_eq!(plain, disturbed);
}
