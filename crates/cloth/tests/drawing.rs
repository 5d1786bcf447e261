//! Pictures of a cloth, and the example that the README shows.
#![cfg(feature = "draw")]

use cloth::glam::camera::rh::proj::directx::orthographic;
use cloth::glam::{Affine3A, Mat4, Vec2, Vec3};
use cloth::gpu_core::Canvas;
use cloth::{Cloth, Mesh, MeshRenderer, Pattern, PatternOptions};
use test_support::{FutureExt, baseline_gpu};

const SIDE: u32 = 32;

/// The least and greatest column and row that `mesh` covers, with x and y from -2 to 2 in view.
fn covered(mesh: &Mesh<'_>) -> Option<[[u32; 2]; 2]> {
    let gpu = baseline_gpu();
    let target = Canvas::RGBA8.samples(1);
    let canvas = Canvas::new(&gpu, target, [SIDE; 2]).unwrap();
    let renderer = MeshRenderer::new(&gpu, target).unwrap();
    let projection = orthographic(-2.0, 2.0, -2.0, 2.0, -1.0, 1.0);
    gpu.submit(|batch| {
        let mesh = renderer.prepare(batch, mesh, Mat4::IDENTITY, projection)?;
        canvas.render_pass(batch, |pass| mesh.draw(pass))
    })
    .unwrap();
    let pixels = canvas.read().block_on().unwrap();
    // The front is red.
    let front = (0..).zip(pixels.chunks(4)).filter(|(_, pixel)| pixel[0] > pixel[1] + 64);
    let (columns, rows): (Vec<u32>, Vec<u32>) = front.map(|(at, _)| (at % SIDE, at / SIDE)).unzip();
    let span = |lines: Vec<u32>| Some([*lines.iter().min()?, *lines.iter().max()?]);
    Some([span(columns)?, span(rows)?])
}

#[test]
fn a_picture_shows_one_garment_hang_and_another_fall() {
    let gpu = baseline_gpu();
    let mut cloth = Cloth::new(&gpu, &Default::default()).unwrap();
    let [hanging, falling] = [(0..4, -1.0), (0..0, 1.0)].map(|(pins, x)| {
        let pattern = Pattern::sheet([4, 4], Vec2::ONE, &PatternOptions::default().pins(pins));
        cloth.add(&pattern.unwrap(), Affine3A::from_translation(Vec3::X * x)).unwrap()
    });
    assert_eq!(covered(&cloth.mesh()), None);

    gpu.submit(|batch| cloth.step(batch, 0.0)).unwrap();
    assert_eq!(covered(&cloth.mesh()), Some([[4, 27], [12, 19]]));

    // In half a second a free garment falls 1.2 m, which is 10 pixels.
    for _ in 0..30 {
        gpu.submit(|batch| cloth.step(batch, 1.0 / 60.0)).unwrap();
    }
    let alone = |id| covered(&cloth.mesh().index_range(cloth.garment(id).unwrap().index_range()));
    assert_eq!(alone(hanging), Some([[4, 11], [12, 19]]));
    assert!(matches!(alone(falling), Some([[20, 27], [20..=22, 27..=29]])), "{:?}", alone(falling));
}

#[test]
fn the_readme_shows_the_banner_example_whole_in_thirty_lines() {
    let example = include_str!("../examples/banner.rs");
    assert!(example.lines().count() <= 30);
    assert!(include_str!("../README.md").contains(example));
}
