//! Public files, against splat-transform's decoding of them.

use splats::glam::{Affine3A, Quat, vec3};
use splats::{Axes, Scene};
use test_support::{data, data_test};

use crate::compare::{assert_same, assert_within, read_float_ply};

fn open(name: &str) -> Scene {
    Scene::open(data(&format!("splats/{name}"))).unwrap()
}

fn reference(name: &str) -> Scene {
    read_float_ply(&std::fs::read(data(&format!("splats/{name}"))).unwrap())
}

#[track_caller]
fn assert_decodes(name: &str, count: usize, decoded: &str) {
    let scene = open(name);
    assert_eq!((scene.len(), scene.warnings()), (count, &[][..]), "{name}");
    assert_within(&scene, &reference(&format!("derived/{decoded}.decoded.ply")), [1e-5; 6]);
}

#[data_test]
fn plain_ply_agrees() {
    for name in ["real/train-1000.ply", "fixtures/train-3.ply", "derived/monkey_0001.decoded.ply"] {
        assert_same(&open(name), &reference(name));
    }
}

#[data_test]
fn compressed_ply_agrees() {
    assert_decodes("real/biker.compressed.ply", 152_746, "biker.compressed.ply.first2048");
    assert_decodes("derived/train-1000.compressed.ply", 1000, "train-1000.compressed.ply");
}

#[data_test]
fn spz_agrees() {
    assert_decodes("real/biker.spz", 152_746, "biker.spz.first2048");
    assert_decodes("derived/train-1000.v3.spz", 1000, "train-1000.v3.spz");
    assert_decodes("derived/train-1000.v4.spz", 1000, "train-1000.v4.spz");
}

#[data_test]
fn sog_agrees() {
    assert_decodes("real/playcanvas-logo", 307_128, "playcanvas-logo.first2048");
    assert_decodes("real/playbot-lod5/meta.json", 3000, "playbot-lod5");
    assert_decodes("real/monkey_0001.sog", 31_658, "monkey_0001");
    assert_decodes("derived/train-1000.v2.sog", 1000, "train-1000.v2.sog");
    assert_decodes("derived/train-1000.v3.sog", 1000, "train-1000.v3.sog");
}

/// Turns a scene into the axes of a PLY, by the axes that its format gave it.
fn as_ply(mut scene: Scene) -> Scene {
    scene.transform(Affine3A::from_mat3(scene.axes().to(Axes::RDF)));
    scene
}

#[data_test]
fn gltf_agrees_with_the_ply_that_it_was_made_from() {
    assert_same(&as_ply(open("derived/train-1000.glb")), &reference("real/train-1000.ply"));
}

#[data_test]
fn another_writers_spz_and_dot_splat_are_within_a_step_of_their_ply() {
    let ply = reference("fixtures/train-3.ply");
    let mut spz = as_ply(open("fixtures/train-3.spz"));
    // This writer also turned each splat about its own x axis, which leaves its shape as it is.
    spz.splats_mut().iter_mut().for_each(|s| s.rotation *= Quat::from_xyzw(1.0, 0.0, 0.0, 0.0));
    assert_within(&spz, &ply, [3e-4, 0.04, 0.02, 0.005, 0.003, 0.07]);
    let base = Scene::new(ply.splats().to_vec());
    assert_within(&open("fixtures/train-3.splat"), &base, [1e-5, 1e-5, 0.02, 0.004, 0.004, 0.0]);
}

#[data_test]
fn the_smallest_files_agree_with_each_other() {
    let [raw, v2, v3, v4] =
        ["raw", "v2", "v3", "v4"].map(|n| open(&format!("fixtures/minimal-{n}.spz")));
    assert_eq!((&raw, &v3), (&v2, &v4));
    let centers = |scene: &Scene| Vec::from_iter(scene.splats().iter().map(|splat| splat.center));
    assert_eq!((raw.len(), centers(&raw)), (4, centers(&open("fixtures/minimal.splat"))));
    let cube = open("fixtures/unitCube-ascii.ply");
    assert_eq!((cube.len(), cube.splats()[3].center), (20, vec3(10.0, -10.0, 0.0)));
}
