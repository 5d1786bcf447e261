//! Real scenes against gsplat's pictures. The benchmark checks the ones at 1080p.

use splats::glam::{Vec3, Vec4};
use splats::{Cameras, GpuScene, Levels, Object, RenderOptions, Scene};
use test_support::{data, data_test, gpu};

use crate::budget::{draw, tiles};
use crate::frames::{Renderer, psnr};

fn psnr_against(picture: &str, found: &[Vec4]) -> f64 {
    let expected = image::open(data(&format!("splats/pictures/{picture}.png"))).unwrap();
    let expected: Vec<_> =
        expected.into_rgb32f().pixels().map(|pixel| Vec3::from(pixel.0).extend(0.0)).collect();
    let rounded =
        |pixel: &Vec4| ((pixel.truncate().min(Vec3::ONE) * 255.0).round() / 255.0).extend(0.0);
    // Three channels count here, not four.
    psnr(&Vec::from_iter(found.iter().map(rounded)), &expected) - 10.0 * (4.0_f64 / 3.0).log10()
}

/// `least` is the PSNR for the quads, and for the tiles.
fn check(name: &str, file: &str, least: [f64; 2]) {
    let gpu = gpu();
    let scene =
        GpuScene::new(&gpu, &Scene::open(data(&format!("splats/real/{file}"))).unwrap()).unwrap();
    let cameras = Cameras::open(data(&format!("splats/pictures/{name}.cameras.json"))).unwrap();
    assert_eq!(cameras.views().len(), 2);
    for (mut renderer, least) in
        Renderer::both(&gpu, &RenderOptions::default()).into_iter().zip(least)
    {
        for (view, camera) in cameras.views().iter().enumerate() {
            let found = renderer.picture(&gpu, camera, &[Object::new(&scene)]);
            let psnr = psnr_against(&format!("{name}.{view}"), &found);
            println!("{name}.{view} with {}: {psnr:.1} dB", renderer.name());
            assert!(psnr >= least, "{name}.{view} with {}: {psnr:.1} dB", renderer.name());
        }
    }
}

/// The benchmark checks the other budgets, and the other view.
#[data_test]
fn a_budget_matches_the_level_that_playcanvas_publishes() {
    let (gpu, scene) = (gpu(), Scene::open(data("splats/real/playbot-lod0")).unwrap());
    let scene = GpuScene::from_levels(&gpu, &Levels::new(&scene)).unwrap();
    let camera = Cameras::open(data("splats/pictures/playbot.cameras.json")).unwrap().views()[0];
    let (found, count) = draw(&gpu, &mut tiles(&gpu, 31_000), &camera, &[Object::new(&scene)]);
    let psnr = psnr_against("playbot.0", &found);
    println!("{psnr:.2} dB");
    assert!(count <= 31_000 && psnr >= 28.5, "{count} splats, {psnr:.2} dB");
}

#[data_test]
fn train_matches() {
    check("train-1000", "train-1000.ply", [60.0, 60.0]);
}

#[data_test]
fn biker_matches() {
    check("biker", "biker.compressed.ply", [45.0, 50.0]);
}
