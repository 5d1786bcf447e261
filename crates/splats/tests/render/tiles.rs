//! What only the tile renderer has: depth, backgrounds, long lists and overflow.

use splats::glam::{Affine3A, Quat, Vec3, Vec4};
use splats::gpu_core::wgpu::TextureFormat;
use splats::{Camera, GpuScene, Object, RenderOptions, Scene, SortBits, Splat};
use splats::{TileRenderer, TileTarget};
use test_support::{assert_error, baseline_gpu, block_on, gpu, gpus};

use crate::frames::{COLOR, Random, assert_close, camera, cloud, psnr, read, read_color, texture};
use crate::reference::{render, render_all};

#[test]
fn long_lists_give_the_same_colour_and_depth() {
    // Most splats are faint, so that the last pieces of a list still show.
    let mut scene = cloud(30_000, 0, -4.5..-3.0);
    for splat in scene.splats_mut() {
        splat.opacity = if splat.center.x > 0.5 { 0.9 } else { 0.03 };
    }
    let (camera, options) =
        (camera([40, 24]), RenderOptions::default().sort_bits(SortBits::ThirtyTwo));
    let expected = render_all(&camera, &[(&scene, Affine3A::IDENTITY)], &options, |_, _| f64::MAX);
    let background = Vec4::new(0.1, 0.2, 0.4, 0.5);
    let over: Vec<_> =
        expected.color.iter().map(|&pixel| pixel + (1.0 - pixel.w) * background).collect();
    for gpu in gpus() {
        let scene = GpuScene::new(&gpu, &scene).unwrap();
        let [color, depth] = [TextureFormat::Rgba32Float, TextureFormat::R32Float]
            .map(|format| texture(&gpu, camera.size(), format));
        let target = TileTarget::new(&color).depth(&depth).background(background);
        let mut renderer = TileRenderer::new(&gpu, &options).unwrap();
        let usage = block_on(renderer.render_complete(&camera, &[Object::new(&scene)], &target));
        assert!(usage.unwrap().entries > 30_000);
        assert_close("colour", &read(&gpu, &color), &over, 65.0);
        for (found, expected) in read::<f32>(&gpu, &depth).iter().zip(&expected.depth) {
            assert!((found - expected).abs() < 0.02, "depth {found}, not {expected}");
        }
    }
}

/// Faint splats that each fill the picture, among small ones.
fn veils(count: usize) -> Scene {
    let mut random = Random(7);
    let splat = |index| {
        let (center, color) = (random.vector(-1.0..1.0), random.vector(0.0..1.0));
        Splat {
            opacity: 0.006,
            ..Splat::round(center, if index % 3 == 0 { 0.02 } else { 20.0 }, color)
        }
    };
    Scene::new((0..count).map(splat).collect())
}

#[test]
fn overflow_is_reported_and_the_lists_grow() {
    let (gpu, camera, scene) = (baseline_gpu(), camera([100, 70]), veils(1200));
    let (expected, scene) = (render(&camera, &scene), GpuScene::new(&gpu, &scene).unwrap());
    let color = texture(&gpu, camera.size(), COLOR);
    let (objects, target) = ([Object::new(&scene)], TileTarget::new(&color));
    let mut renderer = TileRenderer::new(&gpu, &RenderOptions::default()).unwrap();
    let frame = |renderer: &mut TileRenderer| {
        gpu.submit(|batch| renderer.render(batch, &camera, &objects, &target)).unwrap();
        read_color(&gpu, &color)
    };
    assert!(psnr(&frame(&mut renderer), &expected) < 40.0);
    assert_close("the next frame", &frame(&mut renderer), &expected, 62.0);

    let usage = block_on(gpu.submit(|batch| renderer.record_usage(batch)).unwrap().wait()).unwrap();
    assert!(!usage.overflowed() && usage.entries > 800 * 35);
    renderer.set_entry_capacity(Some(usage.entries)).unwrap();
    assert_close("an exact fit", &frame(&mut renderer), &expected, 62.0);
    for capacity in [usage.entries - 1, 0] {
        renderer.set_entry_capacity(Some(capacity)).unwrap();
        let refused = block_on(renderer.render_complete(&camera, &objects, &target));
        assert_error(refused, &["set_entry_capacity", &usage.entries.to_string()]);
    }
    renderer.set_entry_capacity(None).unwrap();
    block_on(renderer.render_complete(&camera, &objects, &target)).unwrap();
    assert_close("a complete frame", &read_color(&gpu, &color), &expected, 62.0);
}

#[test]
fn an_overflow_leaves_out_the_farthest_splats() {
    // Each fills all four tiles, and they get redder towards the back.
    let (gpu, camera) = (baseline_gpu(), camera([32, 32]));
    let splat = |index: u16| {
        let (center, red) = (-camera.position() * f32::from(index) * 1e-4, f32::from(index) / 1e3);
        Splat { opacity: 0.0045, ..Splat::round(center, 50.0, Vec3::new(red, 1.0, 0.0)) }
    };
    let scene = GpuScene::new(&gpu, &Scene::new((0..2500).map(splat).collect())).unwrap();
    let color = texture(&gpu, camera.size(), COLOR);
    let mut renderer = TileRenderer::new(&gpu, &RenderOptions::default()).unwrap();
    for (room, drawn) in [(403, 100), (4 * 1500, 1024)] {
        renderer.set_entry_capacity(Some(room)).unwrap();
        let (objects, target) = ([Object::new(&scene)], TileTarget::new(&color));
        gpu.submit(|batch| renderer.render(batch, &camera, &objects, &target)).unwrap();
        let nearest = render(&camera, &Scene::new((0..drawn).map(splat).collect()));
        assert_close("the nearest splats", &read_color(&gpu, &color), &nearest, 62.0);
    }
}

#[test]
fn tall_splats_overflow_the_rows_and_are_then_drawn_whole() {
    let camera = Camera::look_at([16, 256], 0.8, 3.0 * Vec3::Z, Vec3::ZERO, Vec3::Y);
    let mut scene = cloud(100, 0, -4.0..-3.0);
    for splat in scene.splats_mut() {
        (splat.scale.y, splat.rotation) = (5.0, Quat::IDENTITY);
        splat.center.x *= 0.05;
    }
    let gpu = baseline_gpu();
    let (expected, scene) = (render(&camera, &scene), GpuScene::new(&gpu, &scene).unwrap());
    let color = texture(&gpu, camera.size(), COLOR);
    let (objects, target) = ([Object::new(&scene)], TileTarget::new(&color));
    let mut renderer = TileRenderer::new(&gpu, &RenderOptions::default()).unwrap();
    let usage = gpu.submit(|batch| {
        renderer.render(batch, &camera, &objects, &target)?;
        renderer.record_usage(batch)
    });
    assert!(block_on(usage.unwrap().wait()).unwrap().overflowed());
    block_on(renderer.render_complete(&camera, &objects, &target)).unwrap();
    assert_close("a complete frame", &read_color(&gpu, &color), &expected, 62.0);
}

#[test]
fn memory_comes_back_after_a_frame_with_long_lists() {
    let (gpu, camera) = (baseline_gpu(), camera([100, 70]));
    let [light, heavy] =
        [cloud(3000, 0, -5.0..-4.0), veils(3000)].map(|scene| GpuScene::new(&gpu, &scene).unwrap());
    let color = texture(&gpu, camera.size(), COLOR);
    let mut renderer = TileRenderer::new(&gpu, &RenderOptions::default()).unwrap();
    let mut frame = |scene| {
        let (objects, target) = ([Object::new(scene)], TileTarget::new(&color));
        block_on(renderer.render_complete(&camera, &objects, &target)).unwrap();
        (renderer.byte_len(), read_color(&gpu, &color))
    };
    let (before, picture) = frame(&light);
    let most = frame(&heavy).0;
    assert!(most > 2 * before, "{most} bytes after {before}");
    assert_eq!(frame(&light).0, most, "one light frame says little");
    let (after, same) = (0..20).map(|_| frame(&light)).last().unwrap();
    assert!(after <= before + before / 10, "{after} bytes after {before}");
    assert_close("with less room", &same, &picture, 70.0);
}

#[test]
fn the_heavier_of_two_views_in_a_submit_gets_and_keeps_its_room() {
    let (gpu, camera, scene) = (baseline_gpu(), camera([100, 70]), veils(1200));
    let (expected, scene) = (render(&camera, &scene), GpuScene::new(&gpu, &scene).unwrap());
    let color = texture(&gpu, camera.size(), COLOR);
    let (objects, target) = ([Object::new(&scene)], TileTarget::new(&color));
    let mut renderer = TileRenderer::new(&gpu, &RenderOptions::default()).unwrap();
    for frame in 0..20 {
        gpu.submit(|batch| {
            renderer.render(batch, &camera, &[], &target)?;
            renderer.render(batch, &camera, &objects, &target)
        })
        .unwrap();
        let picture = read_color(&gpu, &color);
        assert!(frame < 2 || psnr(&picture, &expected) > 62.0, "frame {frame}");
    }
}

#[test]
fn lists_with_far_more_room_than_entries_give_the_same_picture() {
    // With this much, the GPU sizes its own dispatches.
    let (gpu, camera, scene) = (baseline_gpu(), camera([100, 70]), cloud(3000, 0, -4.0..-2.0));
    let (expected, scene) = (render(&camera, &scene), GpuScene::new(&gpu, &scene).unwrap());
    let color = texture(&gpu, camera.size(), COLOR);
    let mut renderer = TileRenderer::new(&gpu, &RenderOptions::default()).unwrap();
    renderer.set_entry_capacity(Some(1 << 24)).unwrap();
    block_on(renderer.render_complete(&camera, &[Object::new(&scene)], &TileTarget::new(&color)))
        .unwrap();
    assert_close("the picture", &read_color(&gpu, &color), &expected, 62.0);
}

#[test]
fn slanted_needles_keep_every_pixel_in_small_and_large_frames() {
    // Their boxes are mostly empty, so the lists trim them.
    let mut random = Random(11);
    let needle = |_| Splat {
        scale: Vec3::new(random.within(0.1..1.5), 0.004, 0.004),
        rotation: Quat::from_scaled_axis(random.vector(-2.0..2.0)),
        opacity: 0.2,
        ..Splat::round(random.vector(-1.0..1.0), 1.0, random.vector(0.2..1.0))
    };
    let (camera, needles) = (camera([200, 150]), Scene::new((0..2600).map(needle).collect()));
    let expected = render(&camera, &needles);
    // Transparent splats make the frame large enough to be listed in large blocks.
    let unseen = Splat { opacity: 0.0, ..needles.splats()[0] };
    for (gpu, padding) in gpus().into_iter().flat_map(|gpu| [(gpu.clone(), 0), (gpu, 1 << 19)]) {
        let scene = Scene::new([needles.splats(), &vec![unseen; padding]].concat());
        let scene = GpuScene::new(&gpu, &scene).unwrap();
        let color = texture(&gpu, camera.size(), COLOR);
        let (objects, target) = ([Object::new(&scene)], TileTarget::new(&color));
        let mut renderer = TileRenderer::new(&gpu, &RenderOptions::default()).unwrap();
        block_on(renderer.render_complete(&camera, &objects, &target)).unwrap();
        assert_close("the needles", &read_color(&gpu, &color), &expected, 62.0);
    }
}

#[test]
fn a_count_of_entries_past_32_bits_does_not_wrap() {
    // 2^16 splats in each of 2^16 tiles.
    let (gpu, camera) = (gpu(), camera([4096, 4096]));
    let scene = Scene::new(vec![Splat::round(Vec3::ZERO, 100.0, Vec3::ONE); 1 << 16]);
    let scene = GpuScene::new(&gpu, &scene).unwrap();
    let color = texture(&gpu, camera.size(), TextureFormat::Rgba8Unorm);
    let mut renderer = TileRenderer::new(&gpu, &RenderOptions::default()).unwrap();
    renderer.set_entry_capacity(Some(100)).unwrap();
    let refused = block_on(renderer.render_complete(
        &camera,
        &[Object::new(&scene)],
        &TileTarget::new(&color),
    ));
    assert_error(refused, &["2147483648"]);
}

#[test]
fn unfit_targets_are_refused() {
    let (gpu, camera) = (baseline_gpu(), camera([20, 20]));
    let mut renderer = TileRenderer::new(&gpu, &RenderOptions::default()).unwrap();
    let view = |size, format| texture(&gpu, size, format);
    let (color, depth) = (view([20, 20], COLOR), view([20, 20], TextureFormat::R32Float));
    let (small, srgb) = (view([20, 19], COLOR), view([20, 20], TextureFormat::Rgba8UnormSrgb));
    let cases = [
        (TileTarget::new(&small), "20×19"),
        (TileTarget::new(&srgb), "Rgba8UnormSrgb"),
        (TileTarget::new(&color).depth(&color), "depth texture"),
        (TileTarget::new(&color).occluder(&color), "occluder texture"),
        (TileTarget::new(&color).depth(&depth).occluder(&depth), "also be the occluder"),
    ];
    for (target, words) in cases {
        assert_error(gpu.submit(|batch| renderer.render(batch, &camera, &[], &target)), &[words]);
    }
}
