//! Real scenes against gsplat's pictures. The benchmark checks the ones at 1080p.

use splats::glam::{Vec3, Vec4};
use splats::{Cameras, GpuScene, Object, RenderOptions, Scene};
use test_support::{data, data_test, gpu};

use crate::frames::{Renderer, psnr};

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
            let expected =
                image::open(data(&format!("splats/pictures/{name}.{view}.png"))).unwrap();
            let expected: Vec<_> = expected
                .into_rgb32f()
                .pixels()
                .map(|pixel| Vec3::from(pixel.0).extend(0.0))
                .collect();
            let rounded = |pixel: &Vec4| {
                ((pixel.truncate().min(Vec3::ONE) * 255.0).round() / 255.0).extend(0.0)
            };
            let found: Vec<_> = renderer
                .picture(&gpu, camera, &[Object::new(&scene)])
                .iter()
                .map(rounded)
                .collect();
            // Three channels count here, not four.
            let psnr = psnr(&found, &expected) - 10.0 * (4.0_f64 / 3.0).log10();
            println!("{name}.{view} with {}: {psnr:.1} dB", renderer.name());
            assert!(psnr >= least, "{name}.{view} with {}: {psnr:.1} dB", renderer.name());
        }
    }
}

#[data_test]
fn train_matches() {
    check("train-1000", "train-1000.ply", [60.0, 60.0]);
}

#[data_test]
fn biker_matches() {
    check("biker", "biker.compressed.ply", [45.0, 50.0]);
}
