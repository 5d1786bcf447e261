//! Public files, against splat-transform's decoding of them.

use splats::Scene;
use test_support::{data, data_test};

use crate::compare::{assert_within, read_float_ply};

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
        crate::compare::assert_same(&open(name), &reference(name));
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
