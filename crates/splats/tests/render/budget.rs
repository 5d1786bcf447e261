//! Frames under a budget, from levels that are all on the GPU.

use splats::glam::{Affine3A, Vec3, Vec4};
use splats::gpu_core::Gpu;
use splats::{Camera, GpuScene, Levels, Object, RenderOptions, Scene, SortBits, Splat};
use splats::{TileRenderer, TileTarget};
use test_support::{assert_error, baseline_gpu, block_on, gpu, gpus};

use crate::frames::{COLOR, Random, Renderer, camera, cloud, psnr, read_color, texture};

/// An opaque, patterned square from -1 to 1 in x and y, of `side`² splats.
pub(crate) fn wall(side: u16) -> Scene {
    let (mut random, step) = (Random(7), 2.0 / f32::from(side));
    let cells = (0..side).flat_map(|x| (0..side).map(move |y| Vec3::new(x.into(), y.into(), 0.0)));
    let splat = |cell: Vec3| {
        let center = (cell + random.vector(0.3..0.7)) * step - Vec3::new(1.0, 1.0, 0.0);
        let color = 0.5 + 0.3 * (center * 9.0).map(f32::sin) + random.vector(-0.1..0.1);
        Splat::round(center, 0.7 * step, color)
    };
    Scene::new(cells.map(splat).collect())
}

/// The picture, and how many splats it shows.
pub(crate) fn draw(
    gpu: &Gpu,
    renderer: &mut TileRenderer,
    camera: &Camera,
    objects: &[Object<'_>],
) -> (Vec<Vec4>, u32) {
    let color = texture(gpu, camera.size(), COLOR);
    block_on(renderer.render_complete(camera, objects, &TileTarget::new(&color))).unwrap();
    (read_color(gpu, &color), block_on(renderer.sorter().read_count()).unwrap())
}

pub(crate) fn tiles(gpu: &Gpu, budget: impl Into<Option<u32>>) -> TileRenderer {
    TileRenderer::new(gpu, &RenderOptions::default().budget(budget)).unwrap()
}

fn leveled(gpu: &Gpu, scene: &Scene) -> GpuScene {
    GpuScene::from_levels(gpu, &Levels::new(scene)).unwrap()
}

fn moved(scene: &GpuScene, x: f32, y: f32, z: f32) -> Object<'_> {
    Object::new(scene).transform(Affine3A::from_translation(Vec3::new(x, y, z)))
}

#[test]
fn a_budget_that_covers_the_scene_changes_nothing() {
    let scene = cloud(5000, 1, -5.0..-2.0);
    let inside = Camera::look_at([80, 60], 0.5, Vec3::new(0.1, 0.0, 0.2), Vec3::X, Vec3::Y);
    let plan = Camera::orthographic([64, 48], 0.5, Vec3::new(0.7, 0.0, 3.0), Vec3::X, Vec3::Y);
    let options = RenderOptions::default().sort_bits(SortBits::ThirtyTwo).budget(5000);
    for (gpu, kind) in gpus().into_iter().zip([0, 1]) {
        let (whole, levels) = (GpuScene::new(&gpu, &scene).unwrap(), leveled(&gpu, &scene));
        let renderer = &mut Renderer::both(&gpu, &options)[kind];
        for camera in [camera([96, 64]), inside, plan] {
            let [expected, found] = [&whole, &levels].map(|scene| {
                (renderer.picture(&gpu, &camera, &[scene.into()]), renderer.visible())
            });
            assert_eq!(found.1, expected.1);
            assert!(psnr(&found.0, &expected.0) > 80.0);
        }
    }
}

#[test]
fn every_budget_is_kept_and_more_is_better() {
    let (gpu, camera, scene) =
        (baseline_gpu(), camera([96, 64]), leveled(&baseline_gpu(), &wall(128)));
    let mut renderer = tiles(&gpu, None);
    let (full, count) = draw(&gpu, &mut renderer, &camera, &[Object::new(&scene)]);
    assert_eq!(count, 128 * 128);
    let mut last = 0.0;
    for budget in [0, 5, 100, 1000, 8000] {
        renderer.set_budget(Some(budget));
        let (picture, count) = draw(&gpu, &mut renderer, &camera, &[Object::new(&scene)]);
        assert!((budget / 2..=budget).contains(&count), "{count} of {budget}");
        assert!(psnr(&picture, &full) > last, "{budget}");
        last = psnr(&picture, &full);
        assert!(budget < 100 || picture[32 * 96 + 48].w > 0.8, "a hole at {budget}");
    }
    assert!(last > 30.0, "{last}");
}

#[test]
fn levels_fade_into_each_other() {
    let (gpu, camera) = (gpu(), camera([64, 48]));
    let (scene, mut renderer) = (leveled(&gpu, &cloud(1 << 17, 0, -6.5..-5.5)), tiles(&gpu, None));
    let mut picture = |budget| {
        renderer.set_budget(Some(budget));
        draw(&gpu, &mut renderer, &camera, &[Object::new(&scene)]).0
    };
    let change = |a: &[Vec4], b: &[Vec4]| 10_f64.powf(-psnr(a, b) / 10.0);
    // The budget doubles, so each leaf changes its level once. If it did so in one step, the
    // squared changes of the steps would add up to that of the whole way.
    let pictures = Vec::from_iter((0..=64).map(|step| picture(1024 + 16 * step)));
    let steps: f64 = pictures.windows(2).map(|pair| change(&pair[0], &pair[1])).sum();
    let share = steps / change(&pictures[0], &pictures[64]);
    assert!(share < 0.8, "{share}");
}

#[test]
fn a_rope_of_overlapping_splats_gets_no_fatter() {
    let along = |step: u16| Vec3::X * (f32::from(step) / 2000.0 - 1.0);
    let rope =
        Scene::new((0..4000).map(|step| Splat::round(along(step), 0.06, Vec3::ONE)).collect());
    let (gpu, camera) = (gpu(), camera([96, 64]));
    let [whole, merged] = [4000, 200].map(|budget| {
        let scene = leveled(&gpu, &rope);
        let (picture, _) = draw(&gpu, &mut tiles(&gpu, budget), &camera, &[Object::new(&scene)]);
        picture.iter().map(|pixel| pixel.w).sum::<f32>()
    });
    assert!((0.6..1.05).contains(&(merged / whole)), "{merged} pixels, not {whole}");
}

#[test]
fn objects_share_the_budget_and_can_be_picked() {
    let (gpu, scene) = (gpu(), wall(64));
    let dot = Scene::new(vec![Splat::round(Vec3::ZERO, 0.3, Vec3::ONE); 3]);
    let (levels, dot) = (leveled(&gpu, &scene), GpuScene::new(&gpu, &dot).unwrap());
    let camera = Camera::look_at([128, 64], 0.8, Vec3::Z * 4.0, Vec3::ZERO, Vec3::Y);
    let objects = [
        moved(&levels, 10.0, 0.0, -36.0),
        moved(&dot, 0.0, 0.0, 50.0),
        moved(&levels, -2.0, 0.0, 0.0),
        moved(&dot, 0.0, 0.0, 0.0),
    ];
    let mut renderer = tiles(&gpu, 5000);
    let (_, count) = draw(&gpu, &mut renderer, &camera, &objects);
    assert!((4000..=5000).contains(&count), "{count}");
    let [far, near, plain] = [[83, 32], [26, 32], [64, 32]].map(|pixel| {
        let pick = gpu.submit(|batch| renderer.record_pick(batch, pixel)).unwrap();
        block_on(pick.wait()).unwrap().unwrap()
    });
    assert_eq!([far.object, near.object, plain.object], [0, 2, 3]);
    // The finest level comes first in the arrays.
    assert!(near.splat < 4096 && far.splat >= 4096 && plain.splat == 2, "{near:?} {far:?}");

    renderer.set_budget(Some(2));
    let color = texture(&gpu, camera.size(), COLOR);
    let frame = block_on(renderer.render_complete(&camera, &objects, &TileTarget::new(&color)));
    assert_error(frame, &["without levels", "3", "the budget"]);
}

#[test]
fn objects_out_of_view_cost_nothing() {
    let (gpu, camera, scene) = (baseline_gpu(), camera([48, 32]), wall(100));
    for scene in [GpuScene::new(&gpu, &scene).unwrap(), leveled(&gpu, &scene)] {
        let mut crowd = vec![moved(&scene, 4.0, 3.0, 12.0); 900];
        crowd.push(Object::new(&scene));
        assert!(crowd.len() * 10_000 > GpuScene::max_capacity(&gpu) as usize);
        let [alone, among] = [&crowd[900..], &crowd].map(|objects| {
            let mut renderer = tiles(&gpu, None);
            (draw(&gpu, &mut renderer, &camera, objects), renderer.byte_len())
        });
        assert!(alone == among);
    }
}

#[test]
fn odd_scenes_get_levels_that_draw() {
    let (gpu, camera) = (gpu(), camera([32, 32]));
    let ball = Splat::round(Vec3::ZERO, 0.2, Vec3::ONE);
    let broken = Splat { opacity: f32::NAN, ..ball };
    let far = Splat::round(Vec3::splat(3e38), 1e30, Vec3::ONE);
    let faint = Splat { opacity: 0.0, scale: Vec3::ZERO, ..ball };
    let mut renderer = tiles(&gpu, 40);
    for (splats, finest, shows) in [
        (vec![], 0, false),
        (vec![broken], 0, false),
        (vec![ball], 1, true),
        (vec![ball; 1025], 1025, true),
        (vec![faint; 70], 70, false),
        (vec![ball, broken, far, faint], 3, true),
    ] {
        let scene = leveled(&gpu, &Scene::new(splats));
        let (picture, count) = draw(&gpu, &mut renderer, &camera, &[Object::new(&scene)]);
        assert_eq!((scene.count(), picture[16 * 32 + 16].w > 0.5), (finest, shows));
        assert!(count <= 40);
    }
}
