//! Splats in an engine's frame: its matrices, its meshes, its colour space and its device.

use splats::glam::camera::{lh, rh};
use splats::glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use splats::gpu_core::wgpu::{self, Color, TextureFormat, TextureUsages};
use splats::gpu_core::{RenderPipeline, RenderState, RenderTarget, Shader};
use splats::{
    Camera, ColorSpace, Compositor, GpuScene, Object, QuadRenderer, RenderOptions, TileRenderer,
    TileTarget,
};
use test_support::{assert_error, baseline_gpu, block_on, fresh_gpu, gpu, gpu_with_limits};

use crate::frames::{
    COLOR, Renderer, assert_close, camera, cloud, pass, psnr, read, read_color, texture,
    texture_with,
};
use crate::reference::{render, render_all};

const EYE: Vec3 = Vec3::new(1.2, 0.9, 3.0);

#[test]
fn a_camera_agrees_with_the_matrices_that_it_came_from() {
    let right_handed = rh::view::look_at_mat4(EYE, Vec3::ZERO, Vec3::Y);
    let jitter = Mat4::from_translation(Vec3::new(0.1, -0.3, 0.0));
    let cases = [
        (right_handed, rh::proj::directx::perspective(0.8, 1.5, 0.1, 50.0), false),
        (right_handed, jitter * rh::proj::directx::perspective(0.8, 1.1, 50.0, 0.1), true),
        (right_handed, rh::proj::directx::perspective_infinite(1.2, 1.5, 0.1), false),
        (right_handed, rh::proj::directx::perspective_infinite_reverse(1.2, 1.5, 0.1), true),
        (
            lh::view::look_at_mat4(EYE, Vec3::X, Vec3::Y),
            jitter * lh::proj::directx::perspective(0.8, 1.5, 0.1, 9.0),
            false,
        ),
    ];
    for (view, projection, reverse_z) in cases {
        let camera = Camera::from_matrices([300, 200], view, projection).unwrap();
        assert!((camera.projection() * camera.view()).abs_diff_eq(projection * view, 1e-4));
        assert!(camera.position().abs_diff_eq(EYE, 1e-5) && (camera.near() - 0.1).abs() < 1e-5);
        assert_eq!(camera.reverse_z(), reverse_z);
    }
    let flat = rh::proj::directx::orthographic(-1.0, 1.0, -1.0, 1.0, 0.1, 9.0);
    assert_error(Camera::from_matrices([300, 200], right_handed, flat), &["perspective"]);
}

#[test]
fn an_orthographic_camera_agrees_with_its_matrices_wherever_its_near_plane_is() {
    let view = rh::view::look_at_mat4(EYE, Vec3::ZERO, Vec3::Y);
    for (near, far) in [(0.1, 9.0), (1000.0, 0.0), (-5.0, 5.0)] {
        let projection = rh::proj::directx::orthographic(-1.0, 3.0, -2.0, 0.5, near, far);
        let camera = Camera::from_orthographic_matrices([300, 200], view, projection).unwrap();
        assert!((camera.projection() * camera.view()).abs_diff_eq(projection * view, 1e-5));
        assert_eq!(camera.reverse_z(), near > far);
    }
    let deep = rh::proj::directx::perspective(0.8, 1.5, 0.1, 50.0);
    assert_error(Camera::from_orthographic_matrices([300, 200], view, deep), &["orthographic"]);
}

#[test]
fn a_mesh_hides_the_splats_behind_it() {
    let (gpu, size, scene) = (baseline_gpu(), [64, 48], cloud(700, 0, -4.0..-2.0));
    let uploaded = GpuScene::new(&gpu, &scene).unwrap();
    let (objects, options) = ([Object::new(&uploaded)], RenderOptions::default());
    // Clear, and over the left half of the picture, 3.2 in front of the camera.
    let wall = Shader::new(
        "wall",
        "@vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return params.projection * vec4f(array(vec2f(0, -9), vec2f(0, 9), vec2f(-9, 0))[i], -3.2, 1.0);
        }
        @fragment fn fragment() -> @location(0) vec4f { return vec4f(0.0); }",
    )
    .param::<Mat4>("projection");
    let mut tiles = TileRenderer::new(&gpu, &options).unwrap();

    let cases = [
        (0.5, 20.0, 1, false),
        (20.0, 0.5, 1, false),
        (20.0, 0.5, 4, false),
        (0.5, 20.0, 1, true),
        (20.0, 0.5, 1, true),
    ];
    for (near, far, samples, orthographic) in cases {
        let projection = rh::proj::directx::perspective(0.8, 64.0 / 48.0, near, far);
        let camera = Camera::from_matrices(
            size,
            rh::view::look_at_mat4(EYE, Vec3::ZERO, Vec3::Y),
            projection,
        )
        .unwrap();
        let (camera, projection) = if orthographic {
            let camera = Camera::orthographic(size, 3.0, EYE, Vec3::ZERO, Vec3::Y);
            let projection = rh::proj::directx::orthographic(-2.0, 2.0, -1.5, 1.5, near, far);
            (camera.with_clip(0.5, 20.0).with_reverse_z(near > far), projection)
        } else {
            (camera, projection)
        };
        let ends = |x, _| if x < 32 { 3.2 } else { f64::MAX };
        let expected = render_all(&camera, &[(&scene, Affine3A::IDENTITY)], &options, ends).color;
        assert!(psnr(&expected, &render(&camera, &scene)) < 35.0);

        let format = TextureFormat::Depth32Float;
        let target = RenderTarget::new(COLOR).depth(format).reverse_z(near > far).samples(samples);
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let [drawn, depth] =
            [COLOR, format].map(|format| texture_with(&gpu, size, format, usage, samples));
        let [resolved, tiled] = [(); 2].map(|()| texture(&gpu, size, COLOR));
        let wall = RenderPipeline::new(&gpu, &wall, &RenderState::new(target)).unwrap();
        let mut quads = QuadRenderer::new(&gpu, target, &options).unwrap();
        gpu.submit(|batch| {
            let flipped = camera.with_reverse_z(near < far);
            assert_error(quads.prepare(batch, &flipped, &objects), &["reverse_z"]);
            quads.prepare(batch, &camera, &objects)?;
            let wall = wall.bind(batch, &[("projection", &projection)])?;
            let color = if samples == 1 { (&resolved, None) } else { (&drawn, Some(&resolved)) };
            pass(batch, color, Color::TRANSPARENT, Some((&depth, f32::from(near < far))), |pass| {
                wall.set(pass);
                pass.draw(0..3, 0..1);
                quads.draw(pass);
            });
            tiles.render(batch, &camera, &objects, &TileTarget::new(&tiled).occluder(&depth))
        })
        .unwrap();
        assert_close("quads", &read_color(&gpu, &resolved), &expected, 50.0);
        assert_close("tiles", &read_color(&gpu, &tiled), &expected, 62.0);
    }
}

#[test]
fn compositing_gives_the_trainers_colours_on_any_target() {
    let (gpu, camera, scene) = (gpu(), camera([48, 32]), cloud(500, 0, -4.0..-2.0));
    let (uploaded, picture) =
        (GpuScene::new(&gpu, &scene).unwrap(), texture(&gpu, camera.size(), COLOR));
    let mut tiles = TileRenderer::new(&gpu, &RenderOptions::default()).unwrap();
    block_on(tiles.render_complete(&camera, &[Object::new(&uploaded)], &TileTarget::new(&picture)))
        .unwrap();
    let splats = read_color(&gpu, &picture);

    let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    let grey = |value: f32| Color { r: value.into(), g: value.into(), b: value.into(), a: 1.0 };
    let composite = |format, space, clear, exact: bool| {
        let [behind, target] = [(); 2].map(|()| texture(&gpu, camera.size(), format));
        let mut compositor = Compositor::new(&gpu, RenderTarget::new(format), space).unwrap();
        gpu.submit(|batch| {
            pass(batch, (&behind, None), clear, None, |_| {});
            if exact {
                compositor.prepare_over(batch, &picture, &behind)?
            } else {
                compositor.prepare(batch, &picture)?
            }
            pass(batch, (&target, None), clear, None, |pass| compositor.draw(pass));
            Ok(())
        })
        .unwrap();
        target
    };
    let expected: Vec<_> = splats
        .iter()
        .map(|&c| (c + (1.0 - c.w) * Vec4::new(0.4, 0.4, 0.4, 1.0)).min(Vec4::ONE))
        .collect();
    for target in [
        composite(TextureFormat::Rgba8Unorm, ColorSpace::Encoded, grey(0.4), false),
        composite(TextureFormat::Rgba8UnormSrgb, ColorSpace::Linear, grey(decode(0.4)), true),
    ] {
        let found: Vec<_> = read::<[u8; 4]>(&gpu, &target)
            .iter()
            .map(|&c| Vec4::from(c.map(f32::from)) / 255.0)
            .collect();
        assert_close("encoded bytes", &found, &expected, 52.0);
    }
    let linear = |c: &Vec4| {
        ((c.truncate() / c.w.max(1e-6)).map(decode) * c.w + (1.0 - c.w) * 0.2).extend(1.0)
    };
    let found = read_color(&gpu, &composite(COLOR, ColorSpace::Linear, grey(0.2), false));
    assert_close("linear light", &found, &splats.iter().map(linear).collect::<Vec<_>>(), 60.0);
}

#[test]
fn a_steady_frame_creates_nothing_and_a_dropped_one_does_no_harm() {
    let (gpu, camera, scene) = (fresh_gpu(true), camera([48, 32]), cloud(300, 1, -4.0..-2.0));
    let (uploaded, color) =
        (GpuScene::new(&gpu, &scene).unwrap(), texture(&gpu, camera.size(), COLOR));
    let objects = [Object::new(&uploaded)];
    for mut renderer in Renderer::both(&gpu, &RenderOptions::default()) {
        let mut dropped = gpu.device().create_command_encoder(&Default::default());
        renderer.record(&mut gpu.batch(&mut dropped), &camera, &objects, &color).unwrap();
        drop(dropped);
        let created: Vec<_> = (0..8)
            .map(|_| {
                gpu.submit(|batch| renderer.record(batch, &camera, &objects, &color)).unwrap();
                assert_close(
                    renderer.name(),
                    &read_color(&gpu, &color),
                    &render(&camera, &scene),
                    50.0,
                );
                block_on(gpu.idle()).unwrap();
                gpu.statistics().objects_created
            })
            .collect();
        assert_eq!(created[3], created[7]);
    }
}

#[test]
fn a_frame_may_pass_one_binding_but_not_the_stated_limit() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 16, ..Default::default() };
    let gpu = gpu_with_limits(limits);
    assert_eq!(
        (GpuScene::max_capacity(&gpu), GpuScene::max_capacity(&baseline_gpu())),
        (4096, 8_388_608)
    );

    let words = ["max_storage_buffer_binding_size", "4096"];
    assert_error(GpuScene::new(&gpu, &cloud(4097, 0, -5.0..-3.0)), &words);
    let (camera, scene) = (camera([64, 48]), cloud(4096, 0, -5.0..-3.0));
    let uploaded = GpuScene::new(&gpu, &scene).unwrap();
    let color = texture(&gpu, camera.size(), COLOR);
    for mut renderer in Renderer::both(&gpu, &RenderOptions::default()) {
        let twice = [Object::new(&uploaded); 2];
        assert_error(gpu.submit(|batch| renderer.record(batch, &camera, &twice, &color)), &words);
        renderer.assert_draws(&gpu, &camera, &twice[..1], &render(&camera, &scene));
    }
}

#[test]
fn bad_cameras_transforms_and_options_are_refused() {
    let (gpu, good) = (gpu(), camera([8, 8]));
    assert_error(TileRenderer::new(&gpu, &RenderOptions::default().min_alpha(0.0)), &["min_alpha"]);
    let mut quads =
        QuadRenderer::new(&gpu, RenderTarget::new(COLOR), &RenderOptions::default()).unwrap();
    let [own, foreign] =
        [&gpu, &baseline_gpu()].map(|gpu| GpuScene::new(gpu, &cloud(1, 0, -3.0..-2.0)).unwrap());
    let object = Object::new(&own);
    let cases = [
        (good.with_size([0, 8]), object, "empty"),
        (good.with_clip(0.0, 1.0), object, "near plane"),
        (good.with_pose(Vec3::NAN, good.rotation()), object, "pose"),
        (Camera::new([8, 8], Vec2::NEG_ONE, Vec3::ZERO, good.rotation()), object, "focal"),
        (Camera::look_at([8, 8], 45.0, Vec3::Z, Vec3::ZERO, Vec3::Y), object, "field of view 45"),
        (good, object.transform(Affine3A::NAN), "transform"),
        (good, Object::new(&foreign), "another `Gpu`"),
    ];
    for (camera, object, words) in cases {
        assert_error(gpu.submit(|batch| quads.prepare(batch, &camera, &[object])), &[words]);
    }
}
