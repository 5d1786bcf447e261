//! Generated scenes, drawn by both renderers and by the reference.

use splats::glam::{Affine3A, Mat3, Quat, Vec2, Vec3, Vec4};
use splats::{
    Antialiasing, Camera, GpuScene, Object, RenderOptions, Scene, SortBits, SortBy, Splat,
};
use test_support::{baseline_gpu, gpu, gpus};

use crate::frames::{COLOR, Renderer, assert_close, camera, cloud, psnr, read_color, texture};
use crate::reference::{render, render_all};

#[track_caller]
fn check(cameras: &[Camera], scene: &Scene) {
    let gpu = gpu();
    let uploaded = GpuScene::new(&gpu, scene).unwrap();
    let mut renderers = Renderer::both(&gpu, &RenderOptions::default());
    for camera in cameras {
        let expected = render(camera, scene);
        for renderer in &mut renderers {
            renderer.assert_draws(&gpu, camera, &[Object::new(&uploaded)], &expected);
        }
    }
}

#[test]
fn every_sh_degree_matches_on_both_devices() {
    let camera = camera([96, 64]);
    for gpu in gpus() {
        let mut renderers = Renderer::both(&gpu, &RenderOptions::default());
        for degree in 0..=Scene::MAX_SH_DEGREE {
            let scene = cloud(1100, degree, -4.5..-2.0);
            let (uploaded, expected) =
                (GpuScene::new(&gpu, &scene).unwrap(), render(&camera, &scene));
            for renderer in &mut renderers {
                renderer.assert_draws(&gpu, &camera, &[Object::new(&uploaded)], &expected);
            }
        }
    }
}

#[test]
fn one_renderer_serves_odd_sizes_in_turn() {
    let sizes = [[1, 1], [17, 15], [131, 77], [16, 16], [3, 90], [33, 48]];
    check(&sizes.map(camera), &cloud(500, 0, -4.0..-1.5));
}

#[test]
fn pictures_over_4096_pixels_wide_or_high_match() {
    let scene = cloud(300, 0, -5.0..-3.0);
    let strip = |size, focal| Camera::new(size, focal, Vec3::NEG_Z * 3.0, Mat3::IDENTITY);
    check(
        &[strip([4200, 20], Vec2::new(6000.0, 30.0)), strip([35, 4097], Vec2::new(50.0, 6000.0))],
        &scene,
    );
}

#[test]
fn a_camera_inside_the_scene_matches() {
    let inside = Camera::look_at([80, 60], 1.6, Vec3::new(0.1, 0.0, 0.2), Vec3::X, Vec3::Y);
    let clipped = inside.with_clip(0.3, 0.8).with_principal_point(Vec2::new(20.0, 41.5));
    check(&[inside, clipped], &cloud(3000, 1, -5.0..-2.5));
}

#[test]
fn needles_and_flat_splats_match() {
    let mut scene = cloud(200, 0, -9.0..-7.0);
    for (index, splat) in scene.splats_mut().iter_mut().enumerate() {
        splat.scale.x = [0.5, 30.0, 0.2][index % 3];
        splat.scale.y = if index % 3 == 2 { 0.1 } else { splat.scale.y };
        splat.scale.z = 0.0;
    }
    let (gpu, camera) = (gpu(), camera([120, 90]));
    let uploaded = GpuScene::new(&gpu, &scene).unwrap();
    for mut renderer in Renderer::both(&gpu, &RenderOptions::default()) {
        let picture = renderer.picture(&gpu, &camera, &[Object::new(&uploaded)]);
        assert_close(renderer.name(), &picture, &render(&camera, &scene), 50.0);
    }
}

#[test]
fn antialiased_scenes_fade_their_small_splats() {
    let (mut scene, camera) = (cloud(3000, 0, -5.5..-3.0), camera([80, 60]));
    let plain = render(&camera, &scene);
    scene.set_antialiasing(Antialiasing::On { dilation: 0.1 });
    assert!(psnr(&plain, &render(&camera, &scene)) < 25.0);
    check(&[camera], &scene);
}

#[test]
fn objects_share_one_sort_and_turn_their_colour() {
    let (gpu, camera) = (baseline_gpu(), camera([96, 64]));
    let (shiny, dull) = (cloud(700, 3, -4.0..-2.0), cloud(333, 0, -4.0..-2.0));
    let turn = Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 2.0);
    let turned = Affine3A::from_scale_rotation_translation(Vec3::splat(0.7), turn, Vec3::X * 0.4);
    let mirrored = Affine3A::from_scale(Vec3::new(-1.2, 0.5, 1.0));
    let placed = [(&shiny, turned), (&dull, Affine3A::IDENTITY), (&shiny, mirrored)];
    let expected = render_all(&camera, &placed, &RenderOptions::default(), |_, _| f64::MAX);

    let [shiny, dull, empty] =
        [&shiny, &dull, &Scene::default()].map(|scene| GpuScene::new(&gpu, scene).unwrap());
    let objects = [
        Object::new(&shiny).transform(turned),
        Object::new(&empty),
        Object::new(&dull),
        Object::new(&shiny).transform(mirrored),
    ];
    for mut renderer in Renderer::both(&gpu, &RenderOptions::default()) {
        renderer.assert_draws(&gpu, &camera, &objects, &expected.color);
        // A splat whose box holds a pixel counts, even if its ellipse then misses it.
        assert!((expected.visible..expected.visible + 30).contains(&renderer.visible()));
    }
}

#[test]
fn each_option_changes_the_picture_as_it_says() {
    let (gpu, scene) = (gpu(), cloud(600, 2, -3.5..-1.8));
    let camera = Camera::look_at([64, 48], 1.5, Vec3::Z * 1.5, Vec3::ZERO, Vec3::Y);
    let (uploaded, plain) = (GpuScene::new(&gpu, &scene).unwrap(), render(&camera, &scene));
    let default = RenderOptions::default().sort_bits(SortBits::ThirtyTwo);
    for options in [default.sort_by(SortBy::Distance), default.max_sh_degree(1).min_alpha(0.02)] {
        let expected =
            render_all(&camera, &[(&scene, Affine3A::IDENTITY)], &options, |_, _| f64::MAX);
        assert!(psnr(&plain, &expected.color) < 40.0);
        for mut renderer in Renderer::both(&gpu, &options) {
            renderer.assert_draws(&gpu, &camera, &[Object::new(&uploaded)], &expected.color);
        }
    }
}

#[test]
fn nothing_visible_clears_the_last_picture() {
    let (gpu, facing) = (gpu(), camera([40, 30]));
    let away = Camera::look_at([40, 30], 0.8, Vec3::Z * 3.0, Vec3::Z * 4.0, Vec3::Y);
    let broken = Splat::round(Vec3::ZERO, 0.3, Vec3::ONE);
    let broken = vec![
        Splat { center: Vec3::NAN, ..broken },
        Splat { scale: Vec3::INFINITY, ..broken },
        Splat { opacity: -1.0, ..broken },
        Splat { center: Vec3::X * f32::MAX, ..broken },
    ];
    let [scene, broken, empty] = [cloud(100, 0, -3.0..-2.0), Scene::new(broken), Scene::default()]
        .map(|scene| GpuScene::new(&gpu, &scene).unwrap());
    let color = texture(&gpu, facing.size(), COLOR);
    for mut renderer in Renderer::both(&gpu, &RenderOptions::default()) {
        let frames: [(_, &[Object<'_>], _); _] = [
            (facing, &[], false),
            (facing, &[Object::new(&scene)], true),
            (away, &[Object::new(&scene)], false),
            (facing, &[Object::new(&scene)], true),
            (facing, &[Object::new(&empty)], false),
            (facing, &[Object::new(&broken)], false),
        ];
        for (camera, objects, shows) in frames {
            gpu.submit(|batch| renderer.record(batch, &camera, objects, &color)).unwrap();
            assert_eq!(renderer.visible() > 0, shows);
            assert_eq!(read_color(&gpu, &color).iter().any(|&pixel| pixel != Vec4::ZERO), shows);
        }
    }
}

#[test]
fn two_views_in_one_submit_both_match() {
    let (gpu, scene) = (gpu(), cloud(800, 1, -4.0..-2.0));
    let uploaded = GpuScene::new(&gpu, &scene).unwrap();
    let cameras =
        [camera([50, 40]), Camera::look_at([90, 70], 1.0, Vec3::NEG_X * 2.5, Vec3::ZERO, Vec3::Z)];
    let colors = cameras.map(|camera| texture(&gpu, camera.size(), COLOR));
    for mut renderer in Renderer::both(&gpu, &RenderOptions::default()) {
        gpu.submit(|batch| {
            let mut views = cameras.iter().zip(&colors);
            views.try_for_each(|(camera, color)| {
                renderer.record(batch, camera, &[Object::new(&uploaded)], color)
            })
        })
        .unwrap();
        for (camera, color) in cameras.iter().zip(&colors) {
            assert_close(renderer.name(), &read_color(&gpu, color), &render(camera, &scene), 50.0);
        }
    }
}
