//! Garments that follow the surface of a body.

use cloth::glam::{Affine3A, Mat4, Quat, Vec2, Vec3};
use cloth::gpu_core::Buffer;
use cloth::{BodyOptions, Fabric, Pattern, PatternOptions, Pose, StepOptions};

use crate::rig::*;

fn leg() -> Mesh {
    Mesh::tube(8, &[(0.1, 0.0), (0.1, 0.1), (-0.5, 0.1), (-0.5, 0.0)])
}

/// Four rings of twelve vertices, which hang clear of the leg.
fn sleeve() -> Mesh {
    Mesh::tube(12, &[(0.0, 0.12), (-0.05, 0.13), (-0.1, 0.14), (-0.15, 0.15)])
}

fn stride(time: f32) -> Affine3A {
    Affine3A::from_rotation_translation(
        Quat::from_rotation_x(time),
        Vec3::new(0.0, 0.2, 1.0) * time,
    )
}

#[test]
fn each_pin_follows_the_part_of_the_body_that_is_nearest() {
    // One body of two legs with a joint each, and one garment of two sleeves with no skin.
    let sides = [shift(-0.3, 0.0, 0.0), shift(0.3, 0.0, 0.0)];
    let pair = |mesh: Mesh| mesh.moved(sides[0]).joined(&mesh.moved(sides[1]));
    let (legs, sleeves) = (pair(leg()), pair(sleeve()));
    let joints: Vec<_> = legs.positions.iter().map(|point| [u16::from(point.x > 0.0); 4]).collect();
    let skin = BodyOptions::default().skin(&joints, &vec![[0.25; 4]; joints.len()]);
    let distances = (0..96).map(|vertex| [0.0, 0.005, f32::INFINITY][(vertex % 48 / 12).min(2)]);
    let pattern = sleeves.pattern(&PatternOptions::default().max_distances(distances));

    let place = shift(30.0, 1.0, 0.0) * Affine3A::from_rotation_y(0.7);
    let mut rig = Rig::new(&pattern, place, Fabric::JERSEY);
    let body = rig.cloth.add_body(&legs.body(&skin), place).unwrap();
    rig.cloth.bind(rig.id, body).unwrap();
    for frame in 0..20 {
        let strides = [1.0, -1.0].map(|way| stride(way * frame as f32 * FRAME));
        let matrices = Buffer::from_slice(&rig.gpu, "joints", &strides.map(Mat4::from)).unwrap();
        rig.step_with(
            FRAME,
            &StepOptions::default().body_poses(&[(body, Pose::joints(&matrices, 0))]),
        );
        let positions = rig.positions();
        for (first, stride) in [0, 48].into_iter().zip(strides) {
            let expected = &sleeves.moved(place * stride).positions[first..];
            assert_below(furthest_apart(&positions[first..][..12], &expected[..12]), 1e-4);
            assert_below(furthest_apart(&positions[first..][12..24], &expected[12..24]), 0.0051);
        }
    }
}

#[test]
fn a_garment_is_bound_where_it_is_and_let_go_with_its_body() {
    let mut rig = Rig::new(&sleeve().pattern(&pinned(0..12)), Affine3A::IDENTITY, Fabric::COTTON);
    // The nearer body is not the one that it is bound to.
    let [_, body] = [0.0, 1.0].map(|x| rig.add_body(&leg(), shift(x, 0.0, 0.0)));
    let raise = |rig: &mut Rig, height: f32| {
        rig.cloth.body_mut(body).unwrap().set_transform(shift(1.0, height, 0.0)).unwrap();
        mean(&rig.run(1)[..12]).y
    };
    assert_eq!([raise(&mut rig, 0.0), raise(&mut rig, 0.02)], [0.0; 2]);
    rig.cloth.bind(rig.id, body).unwrap();
    rig.drop_a_step(FRAME);
    assert_near(raise(&mut rig, 0.05), 0.03, 1e-3);

    // A garment this large makes every buffer reallocate.
    rig.add(&square(20, &pinned(0..200)), flat(5.0));
    assert_near(raise(&mut rig, 0.07), 0.05, 1e-3);
    rig.cloth.remove_body(body).unwrap();
    assert_below(furthest_apart(&rig.run(1)[..12], &sleeve().positions[..12]), 1e-6);
}

/// Every triangle of the ring is as near to the pin as any other, so the search has to try them all.
#[test]
fn a_search_that_is_too_long_for_the_driver_says_so() {
    let pattern = Pattern::sheet([2, 2], Vec2::splat(0.01), &pinned([0])).unwrap();
    let mut rig = Rig::new(&pattern, shift(0.005, -0.005, 0.0), Fabric::COTTON);
    let body = rig.add_body(&Mesh::tube(40_000, &[(1e-4, 1.0), (0.0, 1.0)]), Affine3A::IDENTITY);
    rig.cloth.bind(rig.id, body).unwrap();
    rig.step(0.0);
    assert_eq!(rig.overflows() > 0, rig.gpu.max_loop_iterations().is_some());
}
