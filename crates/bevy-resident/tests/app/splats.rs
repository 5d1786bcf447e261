//! Splats as assets, among meshes and under several cameras.

use std::f32::consts::FRAC_PI_4;

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Hdr, Viewport};
use bevy::prelude::*;
use bevy::tasks::block_on;
use bevy_resident::gpu_core::{Gpu, wgpu};
use bevy_resident::splats::{self, Axes, Format, GpuScene, Object, Scene, SceneWriter, Splat};
use bevy_resident::splats::{RenderOptions, TileRenderer, TileTarget};
use bevy_resident::{SplatScene, SplatSettings, Splats3d};
use image::RgbaImage;

use crate::rig::{Picture, Rig, SIDE, assert_color, orthographic};

const MIDDLE: u32 = SIDE / 2;

/// A spiral of many colours, with no symmetry, and with y down as a trainer leaves it.
fn spiral(count: u16) -> Scene {
    let splats = (0..count).map(|index| {
        let along = f32::from(index) / f32::from(count);
        let center = Quat::from_rotation_y(14.0 * along) * Vec3::new(along, 2.0 * along - 1.0, 0.0);
        Splat::round(center, 0.06, Vec3::new(along, 1.0 - along, 0.5 + 0.5 * center.x))
    });
    let mut scene = Scene::new(splats.collect());
    scene.set_axes(Axes::RDF);
    scene
}

/// An opaque square of 2 m that faces along z.
fn wall(color: Vec3) -> Scene {
    let center = |index: u16| Vec3::new(f32::from(index % 21), f32::from(index / 21), 10.0) / 10.0;
    Scene::new((0..441).map(|index| Splat::round(center(index) - 1.0, 0.1, color)).collect())
}

fn written(scene: &Scene, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    SceneWriter::new(format).write(scene, &mut bytes).unwrap();
    bytes
}

fn load(rig: &mut Rig, name: &'static str) -> Handle<SplatScene> {
    let server = rig.app.world().resource::<AssetServer>().clone();
    let handle = server.load(name);
    rig.wait(|_| server.is_loaded(&handle) || server.load_state(&handle).is_failed());
    handle
}

/// What the splats crate draws on a device of its own.
fn drawn_alone(scene: &Scene, camera: &splats::Camera, transform: Transform) -> Picture {
    let gpu = block_on(Gpu::new()).unwrap();
    let texture = gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let (view, uploaded) = (texture.create_view(&default()), GpuScene::new(&gpu, scene).unwrap());
    let upright =
        transform.compute_affine() * bevy::math::Affine3A::from_mat3(scene.axes().to_y_up());
    let mut renderer = TileRenderer::new(&gpu, &RenderOptions::default()).unwrap();
    let objects = [Object::new(&uploaded).transform(upright)];
    block_on(renderer.render_complete(camera, &objects, &TileTarget::new(&view))).unwrap();
    Picture(RgbaImage::from_raw(SIDE, SIDE, block_on(gpu.read_texture(&texture)).unwrap()).unwrap())
}

#[test]
fn a_file_looks_as_the_renderer_alone_draws_it_under_any_camera() {
    let (mut rig, scene) = (Rig::new(), spiral(400));
    std::fs::write(rig.folder().join("spiral.ply"), written(&scene, Format::Ply)).unwrap();
    let (handle, camera) = (load(&mut rig, "spiral.ply"), rig.camera());
    let place = Transform::from_xyz(0.3, 0.1, 0.0).with_scale(Vec3::splat(1.2));
    let place = place.with_rotation(Quat::from_rotation_z(0.4));
    rig.spawn((Splats3d(handle), place));

    let (size, eye) = ([SIDE; 2], Vec3::Z * 4.0);
    let perspective = splats::Camera::look_at(size, FRAC_PI_4, eye, Vec3::ZERO, Vec3::Y);
    let parallel = splats::Camera::orthographic(size, 4.0, eye, Vec3::ZERO, Vec3::Y);
    let [perspective, parallel] =
        [perspective, parallel].map(|view| drawn_alone(&scene, &view, place));
    let changes: [(&str, fn(EntityWorldMut<'_>), &Picture); 5] = [
        ("plain", |_| {}, &perspective),
        ("msaa", |mut camera| _ = camera.insert(Msaa::Sample4), &perspective),
        ("msaa-hdr", |mut camera| _ = camera.insert(Hdr), &perspective),
        ("hdr", |mut camera| _ = camera.insert(Msaa::Off), &perspective),
        ("orthographic", |mut camera| _ = camera.insert(orthographic()), &parallel),
    ];
    for (name, change, expected) in changes {
        change(rig.edit(camera));
        let psnr = rig.picture(name).psnr(expected);
        assert!(psnr > 40.0, "{name}: {psnr} dB");
    }
}

#[test]
fn meshes_hide_splats_and_splats_hide_meshes() {
    let mut rig = Rig::new();
    let (camera, scene) = (rig.camera(), rig.add(wall(Vec3::X)));
    let splats = rig.spawn(Splats3d(scene));
    let green = Color::srgb(0.0, 1.0, 0.0);
    // Strips from top to bottom: solid in front and behind, and then glass in front and behind.
    let strips = [(0.6, 0.5, 1.0), (0.2, -0.5, 1.0), (-0.2, 0.5, 0.5), (-0.6, -0.5, 0.5)];
    for (y, z, alpha) in strips {
        let strip = (Mesh3d(rig.add(Rectangle::new(3.0, 0.2))), rig.unlit(green.with_alpha(alpha)));
        rig.spawn((
            strip,
            Transform::from_xyz(0.0, y, z).with_rotation(Quat::from_rotation_z(0.05)),
        ));
    }
    let half = Srgba::from(LinearRgba::gray(0.5)).red;
    let expected = [Vec3::Y, Vec3::X, Vec3::new(half, half, 0.0), Vec3::X];
    for (name, msaa) in [("among", Msaa::Off), ("among-msaa", Msaa::Sample4)] {
        rig.edit(camera).insert(msaa);
        let picture = rig.picture(name);
        for (y, color) in [38, 57, 73, 85].into_iter().zip(expected) {
            assert_color(picture.pixel(MIDDLE, y), color);
        }
        // The edge of the top strip is a mix of strip and splats, with none of the black behind both.
        let edge = (44..84).flat_map(|x| (28..50).map(move |y| (x, y)));
        let edge: Vec<_> = edge.map(|(x, y)| picture.pixel(x, y)).collect();
        let light = |encoded: f32| Srgba::gamma_function(encoded);
        assert!(edge.iter().all(|color| light(color.x) + light(color.y) > 0.95));
        assert_eq!(edge.iter().any(|color| color.x.min(color.y) > 0.4), msaa != Msaa::Off);
    }

    let haze = Scene::new(vec![Splat { opacity: 0.4, ..Splat::round(Vec3::Z, 3.0, Vec3::X) }]);
    let haze = rig.add(haze);
    rig.edit(splats).insert(Splats3d(haze));
    assert_color(rig.picture("haze").pixel(MIDDLE, 57), Vec3::new(0.4, 0.6, 0.0));
}

#[test]
fn each_camera_draws_what_it_sees_into_its_own_viewport() {
    let mut rig = Rig::new();
    for (index, x) in [0, MIDDLE].into_iter().enumerate() {
        let (physical_position, physical_size) = (UVec2::new(x, 32), UVec2::splat(MIDDLE));
        let viewport = Some(Viewport { physical_position, physical_size, ..default() });
        let clear_color = [ClearColorConfig::Default, ClearColorConfig::None][index];
        let (camera, order) = (rig.camera(), index.cast_signed());
        let layers = RenderLayers::layer(index);
        rig.edit(camera)
            .insert((Camera { viewport, order, clear_color, ..default() }, layers.clone()));
        let scene = rig.add(wall(Vec3::AXES[index]));
        rig.spawn((Splats3d(scene), layers));
    }
    let blue = (Mesh3d(rig.add(Rectangle::new(0.5, 0.5))), rig.unlit(Color::srgb(0.0, 0.0, 1.0)));
    rig.spawn((blue, Transform::from_xyz(0.0, 0.0, 1.0), RenderLayers::layer(1)));
    let picture = rig.picture("two-cameras");
    let expected = [(32, 64, Vec3::X), (84, 64, Vec3::Y), (96, 64, Vec3::Z), (32, 20, Vec3::ZERO)];
    for (x, y, color) in expected {
        assert_color(picture.pixel(x, y), color);
    }
}

#[test]
fn splats_can_be_hidden_reloaded_and_despawned() {
    let mut rig = Rig::new();
    let path = rig.folder().join("wall.splat");
    let save = |color| std::fs::write(&path, written(&wall(color), Format::Splat)).unwrap();
    save(Vec3::X);
    rig.camera();
    let (handle, parent) =
        (load(&mut rig, "wall.splat"), rig.spawn((Transform::default(), Visibility::Hidden)));
    rig.spawn((Splats3d(handle), ChildOf(parent)));
    let middle = |rig: &mut Rig| rig.picture("wall").pixel(MIDDLE, MIDDLE);
    assert_color(middle(&mut rig), Vec3::ZERO);
    rig.edit(parent).insert(Visibility::Visible);
    assert_color(middle(&mut rig), Vec3::X);

    save(Vec3::Z);
    rig.app.world().resource::<AssetServer>().reload("wall.splat");
    rig.wait(|rig| middle(rig).z > 0.9);
    rig.edit(parent).despawn();
    assert_color(middle(&mut rig), Vec3::ZERO);
}

#[test]
fn a_budget_draws_the_scene_more_coarsely() {
    let mut rig = Rig::new();
    let (camera, scene) = (rig.camera(), rig.add(spiral(8000)));
    rig.spawn(Splats3d(scene));
    let whole = rig.picture("whole");
    let mut within = |budget: u32| {
        rig.edit(camera).insert(SplatSettings { budget: Some(budget) });
        rig.wait(|rig| rig.picture("budget").points().any(|point| point.1 != Vec3::ZERO));
        rig.picture(&format!("budget-{budget}")).psnr(&whole)
    };
    let psnrs = [8000, 400, 20].map(&mut within);
    assert!(psnrs[0] > 50.0 && psnrs.is_sorted_by(|a, b| a > b) && psnrs[2] > 12.0, "{psnrs:?}");
}

#[test]
fn a_sog_folder_loads_with_its_images() {
    let mut rig = Rig::new();
    let folder = rig.folder().join("wall");
    std::fs::create_dir(&folder).unwrap();
    let bytes = written(&wall(Vec3::Y), Format::Sog);
    zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap().extract(&folder).unwrap();
    let (handle, _) = (load(&mut rig, "wall/meta.json"), rig.camera());
    rig.spawn(Splats3d(handle));
    assert_color(rig.picture("sog").pixel(MIDDLE, MIDDLE), Vec3::Y);
}

#[test]
fn a_bad_file_or_transform_is_logged_once_and_the_rest_is_drawn() {
    let mut rig = Rig::new();
    std::fs::write(rig.folder().join("cut.ply"), "ply\nformat binary_little_endian 1.0\n").unwrap();
    let (bad, good) = (load(&mut rig, "cut.ply"), rig.add(wall(Vec3::X)));
    rig.camera();
    rig.spawn(Splats3d(bad));
    rig.spawn(Splats3d(good.clone()));
    rig.spawn((Splats3d(good.clone()), Transform::from_xyz(f32::NAN, 0.0, 0.0)));
    rig.spawn((Splats3d(good), Transform::from_scale(Vec3::ZERO)));
    assert_color(rig.picture("bad-file").pixel(MIDDLE, MIDDLE), Vec3::X);
    rig.assert_logged(&["cut.ply", "not finite"]);
}
