//! Colliders and friction.

use cloth::glam::{Affine3A, Quat, Vec2, Vec3};
use cloth::{Collider, Environment, Fabric, PatternOptions};

use crate::rig::*;

#[test]
fn gusts_and_a_fast_sphere_leave_cloth_finite_and_outside() {
    let (side, frames) = if Rig::is_software() { (16, 300) } else { (64, 10_000) };
    let mut rig =
        Rig::new(&square(side, &pinned(0..side)), Affine3A::IDENTITY, Fabric::SILK.thickness(0.0));
    let storm = Environment::default().wind(Vec3::new(5.0, 0.0, 15.0)).gust_strength(1.5);
    rig.cloth.set_environment(storm).unwrap();
    let mut touches = 0;
    for frame in 0..frames {
        let time = frame as f32 * FRAME;
        let centre = Vec3::new(
            0.4 * (3.0 * time).sin(),
            0.2 + 0.3 * (2.0 * time).cos(),
            (11.0 * time).sin(),
        );
        rig.garment().set_colliders(&[Collider::sphere(centre, 0.3)]).unwrap();
        rig.step(FRAME);
        for point in &rig.positions()[side as usize..] {
            let distance = point.distance(centre);
            assert!((0.3 * 0.999..3.0).contains(&distance), "frame {frame}: {point}");
            touches += u32::from(distance < 0.301);
        }
    }
    assert!(touches > frames, "{touches}");
}

#[test]
fn cloth_on_an_incline_obeys_coulomb() {
    let friction = 0.5;
    for pattern in mesh_and_sheet([5, 5], Vec2::splat(0.4), &PatternOptions::default()) {
        for degrees in [25.0_f32, 35.0] {
            let tilt = Quat::from_rotation_x(degrees.to_radians());
            let floors = [
                Collider::plane(Vec3::ZERO, tilt * Vec3::Y * 3.0),
                Collider::cuboid(tilt * Vec3::NEG_Y, tilt, Vec3::new(2.0, 1.0, 2.0)),
            ];
            for floor in floors {
                let place = Affine3A::from_quat(tilt) * flat(IDEAL.thickness);
                let mut rig = Rig::new(&pattern, place, IDEAL.friction(friction));
                rig.garment().set_colliders(&[floor]).unwrap();
                let slid = mean(&rig.run(5)).dot(tilt * Vec3::Z);
                let (sin, cos) = degrees.to_radians().sin_cos();
                match sin / cos < friction {
                    true => assert_below(slid.abs(), 1e-4),
                    false => assert_near(2.0 * slid / 0.25, G * (sin - friction * cos), 0.05),
                }
            }
        }
    }
}

#[test]
fn colliders_far_apart_all_act() {
    // Each end of the strip lands on a table of its own.
    for pattern in mesh_and_sheet([13, 2], Vec2::new(6.0, 0.2), &PatternOptions::default()) {
        let mut rig =
            Rig::new(&pattern, flat(0.01), IDEAL.stretch_compliance(1e3).shear_compliance(1e3));
        let table =
            |x| Collider::cuboid(Vec3::new(x, -0.1, 0.0), Quat::IDENTITY, Vec3::new(0.2, 0.1, 0.2));
        rig.garment().set_colliders(&[table(3.0), table(-3.0), table(2.5)]).unwrap();
        let positions = rig.run(2);
        assert_below(positions[6].y, -0.1);
        [0, 11, 12].into_iter().for_each(|end| assert_below(-positions[end].y, 0.0));
    }
}

#[test]
fn a_turning_box_carries_cloth_along() {
    let mut rig = Rig::new(
        &square(4, &PatternOptions::default()),
        flat(IDEAL.thickness),
        IDEAL.friction(1.0),
    );
    let pose = |frame: u32| {
        let time = frame as f32 * FRAME;
        (Quat::from_rotation_y(time * time), Vec3::X * time * time / 2.0)
    };
    for frame in 0..=30 {
        let (turn, shift) = pose(frame);
        let table = Collider::cuboid(shift - Vec3::Y * 0.1, turn, Vec3::new(1.0, 0.1, 1.0));
        rig.garment().set_colliders(&[table]).unwrap();
        rig.step(FRAME);
    }
    let (turn, shift) = pose(30);
    assert_below(
        rig.positions()[0].distance(shift + turn * Vec3::new(-0.5, IDEAL.thickness, -0.5)),
        0.01,
    );
}

#[test]
fn a_fast_capsule_does_not_tunnel() {
    // It moves further than its own width in a frame.
    let (radius, speed) = (0.04, 5.0);
    for pattern in mesh_and_sheet([25, 25], Vec2::splat(0.6), &PatternOptions::default()) {
        let mut rig = Rig::new(&pattern, Affine3A::IDENTITY, Fabric::COTTON);
        rig.cloth.set_environment(Environment::default().gravity(Vec3::ZERO)).unwrap();
        let mut z = -0.21;
        for _ in 0..10 {
            z += speed * FRAME;
            let bar = Collider::capsule(Vec3::new(-1.0, 0.0, z), Vec3::new(1.0, 0.0, z), radius);
            rig.garment().set_colliders(&[bar]).unwrap();
            rig.step(FRAME);
        }
        assert!(rig.positions()[12 * 25..13 * 25].iter().all(|point| point.z > z), "{z}");
    }
}

#[test]
fn cloth_that_starts_inside_a_collider_is_not_shot_out() {
    let mut rig =
        Rig::new(&square(4, &PatternOptions::default()), flat(-0.3), IDEAL.thickness(0.02));
    rig.garment().set_colliders(&[Collider::plane(Vec3::ZERO, Vec3::Y)]).unwrap();
    assert_near(mean(&rig.run(1)).y, 0.02, 0.01);
}
