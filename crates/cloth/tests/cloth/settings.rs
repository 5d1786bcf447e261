//! Bad settings are errors that name them.

use cloth::glam::{Affine3A, Mat4, Quat, Vec2, Vec3};
use cloth::gpu_core::Buffer;
use cloth::{
    Cloth, ClothOptions, Collider, Environment, Fabric, Pattern, PatternOptions, Pose, StepOptions,
};
use test_support::assert_error;

use crate::rig::*;

const BAD: [f32; 3] = [-1.0, f32::NAN, f32::INFINITY];

type Setter<T> = (&'static str, fn(T, f32) -> T);

const FABRIC: [Setter<Fabric>; 9] = [
    ("density", Fabric::density),
    ("stretch_compliance", Fabric::stretch_compliance),
    ("shear_compliance", Fabric::shear_compliance),
    ("bending_stiffness", Fabric::bending_stiffness),
    ("max_stretch", Fabric::max_stretch),
    ("damping", Fabric::damping),
    ("drag", Fabric::drag),
    ("friction", Fabric::friction),
    ("thickness", Fabric::thickness),
];

#[test]
fn bad_values_are_named_and_change_nothing() {
    let mut rig = Rig::new(&square(3, &pinned([0])), Affine3A::IDENTITY, Fabric::SILK);
    let air: [Setter<Environment>; 3] = [
        ("gust_strength", Environment::gust_strength),
        ("gust_length", Environment::gust_length),
        ("air_density", Environment::air_density),
    ];
    for bad in BAD {
        for (name, set) in FABRIC {
            assert_error(rig.garment().set_fabric(set(Fabric::DENIM, bad)), &[name]);
        }
        for (name, set) in air {
            assert_error(rig.cloth.set_environment(set(Environment::default(), bad)), &[name]);
        }
        assert_error(rig.gpu.submit(|batch| rig.cloth.step(batch, bad)), &["frame_time"]);
        assert_error(
            Cloth::new(&rig.gpu, &ClothOptions::default().max_frame_time(bad)),
            &["max_frame_time"],
        );
        assert_error(
            rig.garment().set_colliders(&[Collider::sphere(Vec3::ZERO, bad)]),
            &["radius of collider 0"],
        );
        let cuboid = Collider::cuboid(Vec3::ZERO, Quat::IDENTITY, Vec3::splat(bad));
        assert_error(rig.garment().set_colliders(&[cuboid]), &["half size"]);
        assert_error(
            rig.garment().teleport(Affine3A::from_scale(Vec3::splat(bad))),
            &["not a rotation"],
        );
    }
    assert_error(rig.cloth.set_environment(Environment::default().wind(Vec3::NAN)), &["wind"]);
    assert_error(
        rig.cloth.set_environment(Environment::default().gravity(Vec3::INFINITY)),
        &["gravity"],
    );
    assert_error(
        rig.garment().set_colliders(&[Collider::plane(Vec3::ZERO, Vec3::ZERO)]),
        &["normal"],
    );
    assert_error(rig.garment().set_pin(1, Vec3::ZERO), &["vertex 1", "does not pin"]);
    assert_error(rig.garment().set_pin(99, Vec3::ZERO), &["vertex 99"]);
    assert_error(rig.garment().set_pin(0, Vec3::NAN), &["pin 0"]);
    assert_error(Cloth::new(&rig.gpu, &ClothOptions::default().substep_rate(0)), &["substep_rate"]);
    assert_eq!(
        (rig.garment().fabric(), rig.cloth.environment(), rig.cloth.time()),
        (Fabric::SILK, Environment::default(), 0.0)
    );
}

#[test]
fn extreme_fabrics_stay_finite() {
    for pattern in mesh_and_sheet([5, 5], Vec2::ONE, &pinned(0..5)) {
        let mut rig = Rig::new(&pattern, flat(0.0), Fabric::COTTON);
        rig.cloth.set_environment(Environment::default().wind(Vec3::splat(50.0))).unwrap();
        rig.garment().set_colliders(&[Collider::sphere(Vec3::ZERO, 0.2)]).unwrap();
        for (name, set) in FABRIC {
            for value in [1e-6, 1e9] {
                rig.garment().reset();
                rig.garment().set_fabric(set(Fabric::COTTON, value)).unwrap();
                rig.step(2.0 * FRAME);
                assert!(rig.positions().iter().all(|point| point.is_finite()), "{name} = {value}");
            }
        }
    }
}

#[test]
fn bad_patterns_are_refused() {
    let free = PatternOptions::default;
    let sheet = |options| Pattern::sheet([2, 2], Vec2::ONE, &options);
    assert_error(Pattern::sheet([0, 4], Vec2::ONE, &free()), &["one column"]);
    assert_error(Pattern::sheet([u32::MAX; 2], Vec2::ONE, &free()), &["limit"]);
    assert_error(Pattern::sheet([4, 4], Vec2::new(1.0, f32::NAN), &free()), &["height"]);
    assert_error(sheet(pinned([4])), &["pin 4", "4 vertices"]);
    assert_error(sheet(free().attachments(4)), &["attachments"]);
    assert_error(sheet(free().max_distances([0.0; 3])), &["max_distances", "3"]);
    assert_error(sheet(free().max_distances([0.0, 0.0, f32::NAN, 0.0])), &["max_distances[2]"]);
    assert_error(sheet(free().skin(&[[0; 4]; 4], &[[0.0; 4]; 4])), &["skin weights"]);

    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y];
    assert_error(Pattern::mesh(&corners, &[0_u16, 1, 3], &free()), &["3"]);
    assert_error(Pattern::mesh(&corners, &[0_u16, 1, 1], &free()), &["area"]);
    assert_error(
        Pattern::mesh(&[Vec3::ZERO, Vec3::NAN, Vec3::Y], &[0_u16, 1, 2], &free()),
        &["vertex 1"],
    );
    assert_error(
        Pattern::mesh(&corners, &[0_u16, 1, 2].repeat(2000), &free()),
        &["triangles at vertex 0", "1024"],
    );
}

#[test]
fn poses_must_fit_their_garments() {
    let mut rig = Rig::new(&square(2, &pinned([0])), Affine3A::IDENTITY, Fabric::COTTON);
    let skin = pinned([0]).skin(&[[2; 4]; 4], &[[0.25; 4]; 4]);
    let skinned = rig.cloth.add(&square(2, &skin), Affine3A::IDENTITY).unwrap();
    let matrices = Buffer::<Mat4>::new(&rig.gpu, "matrices", 3).unwrap();
    let pose = |first| Pose::joints(&matrices, first);
    let mut step = |poses: &[_]| {
        rig.gpu
            .submit(|batch| rig.cloth.step_with(batch, FRAME, &StepOptions::default().poses(poses)))
    };
    assert_error(step(&[(rig.id, pose(0))]), &["no skin"]);
    assert_error(step(&[(skinned, pose(1))]), &["1..4", "matrices"]);
    assert_error(step(&[(skinned, pose(0)); 2]), &["two poses"]);
}

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Cloth, Pattern)>();
};
