//! Skins, morph targets and animations, against poses with closed-form answers.

use std::f32::consts::FRAC_1_SQRT_2;

use mesh_files::Rig;
use mesh_files::glam::{Quat, Vec3, vec3};
use serde_json::json;
use test_support::assert_error;

use crate::make::Gltf;
use crate::{area_normals, assert_near, mesh, read};

const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

fn rig(gltf: &Gltf) -> Rig {
    let model = read(gltf.text()).unwrap();
    assert_eq!(model.warnings, [""; 0]);
    let rig = model.rig.unwrap();
    assert_near(&rig.pose().positions(), &model.mesh.positions, 1e-6);
    rig
}

fn positions(rig: &Rig, time: f32, amount: f32) -> Vec<Vec3> {
    rig.pose().animated(0, time, amount).unwrap().positions()
}

/// The hip turns a right angle about z in 2 s. The second key is negated, which is the same turn.
fn kicking() -> Gltf {
    let mut gltf = Gltf::leg();
    let keys = gltf.floats("VEC4", &[[0., 0., 0., 1.], [0., 0., -FRAC_1_SQRT_2, -FRAC_1_SQRT_2]]);
    gltf.animate(json!({"node": 1, "path": "rotation"}), "LINEAR", &[1.0, 3.0], keys);
    gltf
}

#[test]
fn a_skinned_mesh_ignores_its_nodes_transform() {
    let mut gltf = Gltf::leg();
    assert_eq!(mesh(gltf.text()).positions, TRIANGLE);
    assert_eq!(area_normals(&mesh(gltf.text())), [Vec3::Z / 2.0]);

    gltf.json["nodes"][2]["translation"] = json!([1, 0, 4]);
    // The joints may be outside the scene.
    gltf.json["scenes"][0]["nodes"] = json!([0]);
    let rig = rig(&gltf);
    assert_eq!(rig.pose().positions(), [Vec3::ZERO, vec3(1., 0., 4.), vec3(0., 1., 2.)]);
    assert_eq!(rig.pose().bind_positions(), TRIANGLE);
    assert_eq!(rig.joints(), [[0; 4], [1; 4], [0, 1, 0, 0]]);
    assert_eq!(rig.weights()[2], [0.5, 0.5, 0.0, 0.0]);
}

#[test]
fn a_file_in_which_nothing_moves_has_no_rig() {
    assert!(read(Gltf::triangle().text()).unwrap().rig.is_none());
}

#[test]
fn rotations_turn_evenly_the_short_way_and_hold_outside_their_keys() {
    let rig = rig(&kicking());
    assert_eq!(rig.animations()[0].duration(), 3.0);
    for (time, amount, degrees) in
        [(-5.0, 1.0, 0.0), (1.5, 1.0, 22.5), (3.0, 1.0, 90.0), (9.0, 1.0, 90.0_f32)]
            .into_iter()
            .chain([(3.0, 0.0, 0.0), (3.0, 0.25, 22.5), (2.0, 0.5, 22.5)])
    {
        let turn = Quat::from_rotation_z(degrees.to_radians());
        assert_near(&positions(&rig, time, amount), &TRIANGLE.map(|corner| turn * corner), 1e-6);
    }
}

#[test]
fn one_list_of_joints_serves_two_skins_and_a_plain_node() {
    let mut gltf = kicking();
    gltf.json["skins"] = json!([gltf.json["skins"][0], {"joints": [2, 2]}]);
    gltf.json["nodes"][1]["mesh"] = 0.into();
    gltf.json["nodes"][1]["skin"] = 1.into();
    gltf.json["nodes"][2]["mesh"] = 0.into();
    let rig = rig(&gltf);
    let pose = rig.pose().animated(0, 3.0, 1.0).unwrap();
    let (matrices, bind) = (pose.joint_matrices(), pose.bind_positions());
    assert_eq!(matrices.len(), 5);
    let skinned = (0..bind.len()).map(|at| {
        let pairs = rig.joints()[at].into_iter().zip(rig.weights()[at]);
        pairs
            .map(|(joint, weight)| weight * matrices[joint as usize].transform_point3(bind[at]))
            .sum()
    });
    let at_knee = [Vec3::Y, vec3(0., 2., 0.), vec3(-1., 1., 0.)];
    let expected = [[Vec3::ZERO, Vec3::Y, -Vec3::X], at_knee, at_knee].concat();
    assert_near(&skinned.collect::<Vec<_>>(), &expected, 1e-6);
    assert_near(&pose.positions(), &expected, 1e-6);
}

#[test]
fn steps_lines_and_splines_follow_the_specification() {
    let x_at = |interpolation, keys: &[f32], time| {
        let mut gltf = Gltf::triangle();
        let keys = gltf.floats("VEC3", &keys.iter().map(|&x| [x, 0., 0.]).collect::<Vec<_>>());
        gltf.animate(json!({"node": 0, "path": "translation"}), interpolation, &[1.0, 3.0], keys);
        positions(&rig(&gltf), time, 1.0)[0].x
    };
    assert_eq!([2.9, 3.0].map(|time| x_at("STEP", &[1.0, 27.0], time)), [1.0, 27.0]);
    assert_eq!(x_at("LINEAR", &[1.0, 27.0], 1.5), 7.5);
    // The values and slopes of t³, which a cubic spline follows exactly.
    let cube = [99.0, 1.0, 3.0, 27.0, 27.0, 99.0];
    assert_eq!([0.0, 1.5, 4.0].map(|time| x_at("CUBICSPLINE", &cube, time)), [1.0, 3.375, 27.0]);
}

#[test]
fn a_pointer_may_name_what_is_animated() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsRequired"] = json!(["KHR_animation_pointer"]);
    let keys = gltf.floats("VEC3", &[[3.0; 3]]);
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/nodes/0/scale"}});
    gltf.animate(json!({"path": "pointer", "extensions": pointer}), "LINEAR", &[0.0], keys);
    assert_eq!(positions(&rig(&gltf), 0.0, 0.5), TRIANGLE.map(|corner| 2.0 * corner));
}

#[test]
fn morph_targets_apply_before_the_skin() {
    let mut gltf = Gltf::leg();
    gltf.json["nodes"][1]["scale"] = json!([1, 1, 10]);
    let lifts = [[[0., 0., 1.], [0.; 3], [0.; 3]], [[0.; 3], [0., 0., 1.], [0.; 3]]];
    let targets = lifts.map(|offsets| json!({"POSITION": gltf.floats("VEC3", &offsets)}));
    gltf.primitive()["targets"] = json!(targets);
    gltf.json["meshes"][0]["weights"] = json!([0.5, 0]);
    let keys = gltf.floats("SCALAR", &[[0.], [0.], [1.], [2.]]);
    gltf.animate(json!({"node": 0, "path": "weights"}), "LINEAR", &[0.0, 1.0], keys);

    let heights = |positions: Vec<Vec3>| positions.iter().map(|p| p.z).collect::<Vec<_>>();
    let morphing = rig(&gltf);
    assert_eq!(heights(morphing.pose().positions()), [5.0, 0.0, 0.0]);
    assert_eq!(heights(morphing.pose().bind_positions()), [0.5, 0.0, 0.0]);
    assert_eq!(heights(positions(&morphing, 0.25, 1.0)), [2.5, 5.0, 0.0]);
    assert_eq!(heights(positions(&morphing, 1.0, 0.5)), [7.5, 10.0, 0.0]);

    gltf.json["nodes"][0]["weights"] = json!([0, 1]);
    assert_eq!(heights(rig(&gltf).pose().positions()), [0.0, 10.0, 0.0]);
}

#[test]
fn of_more_than_four_joints_the_strongest_stay_with_a_warning() {
    let mut gltf = Gltf::leg();
    gltf.primitive()["attributes"]["JOINTS_1"] = gltf.bytes("VEC4", &[[1; 4]; 3]).into();
    let weights = gltf.floats("VEC4", &[[0.25, 1., 1., 1.], [0.; 4], [0.; 4]]);
    gltf.primitive()["attributes"]["WEIGHTS_1"] = weights.into();
    let model = read(gltf.text()).unwrap();
    assert!(model.warnings[0].contains("four strongest"));
    let rig = model.rig.unwrap();
    assert_eq!((rig.joints()[0], rig.weights()[0]), ([0, 1, 1, 1], [0.25; 4]));
}

#[test]
fn a_damaged_skin_is_an_error_and_a_damaged_animation_a_warning() {
    let with = |pointer: &str, value| {
        let mut gltf = kicking();
        *gltf.json.pointer_mut(pointer).unwrap() = value;
        read(gltf.text())
    };
    assert_error(with("/skins/0/joints", json!([1])), &["skin 0", "index 1", "1 joints"]);
    assert_error(with("/skins/0/joints", json!([1, 7])), &["skin 0", "node 7"]);
    assert_error(with("/skins/0/joints", json!([1, 2, 2])), &["3 joints and 2 inverse bind"]);

    let model = with("/accessors/4/count", json!(1)).unwrap();
    assert_eq!(
        model.warnings,
        ["skipped animation 0: accessor 4 has 4 numbers, and its keys need 8"]
    );
    assert!(model.rig.unwrap().animations().is_empty());
}

#[test]
fn misuse_of_a_pose_is_an_error() {
    let rig = rig(&kicking());
    assert_error(rig.pose().animated(1, 0.0, 1.0), &["no animation 1"]);
    assert_error(rig.pose().animated(0, f32::NAN, 1.0), &["NaN"]);
    assert_error(rig.pose().animated(0, 0.0, 1.5), &["1.5"]);
}
