//! Pins, poses, attachments, resets and teleports.

use std::f32::consts::PI;

use cloth::glam::{Affine3A, Mat4, Quat, Vec2, Vec3};
use cloth::gpu_core::Buffer;
use cloth::{Attribute, Environment, Fabric, Pattern, PatternOptions, Pose, StepOptions};

use crate::rig::*;

#[test]
fn pins_do_not_trail_and_attachments_follow() {
    for pattern in mesh_and_sheet([12, 12], Vec2::ONE, &pinned([0, 11])) {
        let rest: Vec<_> = pattern.positions().collect();
        let mut rig = Rig::new(&pattern, Affine3A::IDENTITY, Fabric::COTTON);
        for frame in 0..20 {
            let place = Affine3A::from_rotation_translation(
                Quat::from_rotation_y(0.1 * frame as f32),
                Vec3::X * 0.4 * frame as f32,
            );
            let drawn_in = rest[11] - Vec3::X * 0.02 * frame as f32;
            rig.garment().set_transform(place).unwrap();
            rig.garment().set_pin(11, drawn_in).unwrap();
            rig.step(FRAME * (0.6 + 0.37 * (frame % 3) as f32));
            let positions = rig.positions();
            for (pin, goal) in [(0, rest[0]), (11, drawn_in)] {
                assert_below(positions[pin].distance(place.transform_point3(goal)), 1e-5);
            }
            for (point, home) in positions.iter().zip(&rest) {
                let excess = |pin: usize| point.distance(positions[pin]) - home.distance(rest[pin]);
                assert!(excess(0).max(excess(11)) < 0.09, "frame {frame}: {point}");
            }
        }
    }
}

#[test]
fn attachments_run_along_a_curved_surface() {
    // Half a cylinder, 1 m around and 0.64 m across, of stuff that only attachments hold up.
    let sheet = Pattern::sheet([4, 33], Vec2::new(0.1, 1.0), &PatternOptions::default()).unwrap();
    let curl = |flat: Vec3| Vec3::new(flat.x, (PI * flat.y).sin() / PI, (PI * flat.y).cos() / PI);
    let positions: Vec<_> = sheet.positions().map(curl).collect();
    let drop = |pins: Vec<u32>, attachments, vertex: usize| {
        let arch =
            Pattern::mesh(&positions, sheet.indices(), &pinned(pins).attachments(attachments))
                .unwrap();
        let mut rig =
            Rig::new(&arch, Affine3A::IDENTITY, IDEAL.stretch_compliance(1e3).damping(4.0));
        rig.run(15)[vertex].distance(positions[1])
    };
    assert_near(drop((0..4).collect(), 1, 129), 1.0, 0.01);
    assert_below(1.5, drop((0..4).collect(), 0, 129));
    // Between two groups, a particle a quarter of the way from the lower one hangs from the upper.
    let ends = || (0..4).chain(128..132).collect();
    assert_near(drop(ends(), 2, 97), 0.75, 0.01);
    assert_below(0.85, drop(ends(), 1, 97));
}

#[test]
fn more_pins_than_anchors_still_hold() {
    let sheet = Pattern::sheet([5000, 2], Vec2::new(5.0, 0.5), &pinned(0..5000)).unwrap();
    let mut rig =
        Rig::new(&sheet, Affine3A::IDENTITY, IDEAL.stretch_compliance(1e6).shear_compliance(1e6));
    rig.cloth.set_environment(Environment::default().gravity(Vec3::NEG_Y * 1e4)).unwrap();
    rig.step(0.005);
    assert_below(furthest_apart(&rig.positions(), &sheet.positions().collect::<Vec<_>>()), 0.004);
}

#[test]
fn vertices_are_pinned_held_or_free_of_a_skinned_or_a_posed_shape() {
    let rest: Vec<_> = square(6, &PatternOptions::default()).positions().collect();
    let weights: Vec<_> =
        rest.iter().map(|point| [1.0 - 2.0 * point.x, 1.0 + 2.0 * point.x, 0.0, 0.0]).collect();
    let distances = (0..36).map(|vertex| [0.0, 0.01, f32::INFINITY][(vertex / 6).min(2)]);
    let options =
        PatternOptions::default().max_distances(distances).skin(&[[0, 1, 999, 0]; 36], &weights);
    let joints = |time: f32| {
        [
            Mat4::NAN,
            Mat4::from(flat(time)),
            Mat4::from_rotation_z(0.3 * time) * Mat4::from(flat(0.0)),
        ]
    };
    let skinned = |time| -> Vec<_> {
        let [_, a, b] = joints(time);
        rest.iter()
            .map(|&point| a.transform_point3(point).lerp(b.transform_point3(point), 0.5 + point.x))
            .collect()
    };
    let place = Affine3A::from_translation(Vec3::X * 7.0);
    for pattern in mesh_and_sheet([6, 6], Vec2::ONE, &options) {
        for by_joints in [true, false] {
            let mut rig = Rig::new(&pattern, place, Fabric::COTTON);
            let mut step = |time: f32, seconds| {
                let matrices = Buffer::from_slice(&rig.gpu, "joints", &joints(time)).unwrap();
                let padded: Vec<_> =
                    skinned(time).iter().map(|point| point.extend(f32::NAN)).collect();
                let vertices = Buffer::from_slice(&rig.gpu, "posed", &padded).unwrap();
                let pose = if by_joints {
                    Pose::joints(&matrices, 1)
                } else {
                    Pose::vertices(Attribute::new(&vertices, 0, 16))
                };
                rig.step_with(seconds, &StepOptions::default().poses(&[(rig.id, pose)]));
                let goals = skinned(time).into_iter().map(|goal| place.transform_point3(goal));
                goals
                    .zip(rig.positions())
                    .map(|(goal, point)| goal.distance(point))
                    .collect::<Vec<_>>()
            };
            assert_below(max_abs(step(0.0, 0.0)), 1e-5);
            let off = (1..=4).map(|tenth| step(0.05 * tenth as f32, 0.1)).last().unwrap();
            assert_below(max_abs(off[..6].to_vec()), 1e-5);
            assert_near(max_abs(off[6..12].to_vec()), 0.01, 0.01);
            assert_below(0.1, off[35]);
        }
    }
}

#[test]
fn a_teleport_keeps_the_motion_and_a_reset_forgets_it() {
    let jump =
        Affine3A::from_rotation_translation(Quat::from_rotation_y(2.0), Vec3::new(300.0, 5.0, 0.0));
    for pattern in mesh_and_sheet([8, 8], Vec2::ONE, &pinned(0..8)) {
        let [mut stays, mut jumps] =
            [(); 2].map(|()| Rig::new(&pattern, flat(0.0), Fabric::COTTON));
        let first = stays.run(2);
        jumps.run(2);
        jumps.garment().teleport(Affine3A::from_translation(Vec3::ONE)).unwrap();
        jumps.garment().teleport(jump * flat(0.0)).unwrap();
        let expected: Vec<_> =
            stays.run(1).into_iter().map(|point| jump.transform_point3(point)).collect();
        assert_below(furthest_apart(&jumps.run(1), &expected), 1e-3);

        stays.garment().set_pin(3, Vec3::ONE).unwrap();
        stays.garment().reset();
        assert_eq!(stays.run(2), first);
    }
}

#[test]
fn moving_one_pin_leaves_the_others_in_their_pose() {
    let pattern = square(4, &pinned(0..4));
    let mut posed = Mesh::of(&pattern).moved(shift(0.0, 0.0, 0.3)).positions;
    let mut rig = Rig::new(&pattern, Affine3A::IDENTITY, Fabric::COTTON);
    let pose = Buffer::<f32>::from_slice(&rig.gpu, "pose", bytemuck::cast_slice(&posed)).unwrap();
    let poses = [(rig.id, Pose::vertices(Attribute::new(&pose, 0, 12)))];
    rig.step_with(FRAME, &StepOptions::default().poses(&poses));
    posed[1].z += 0.05;
    rig.garment().set_pin(1, posed[1]).unwrap();
    assert_below(furthest_apart(&rig.run(1)[..4], &posed[..4]), 1e-6);
}
