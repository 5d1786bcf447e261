//! Levels of detail: building them, the picture under a budget, and streaming a hundred million splats.

mod city;
mod studio;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use glam::{Affine3A, Vec3};
use gpu_core::{Batch, Split, wgpu};
use pollster::block_on;
use resident_benches::{Record, Suite, test_data};
use splats::{Camera, Cameras, GpuScene, Levels, Object, Scene, Stream, StreamOptions, TileTarget};

use city::Block;
use studio::{SIZE, Studio, psnr, worst_patch};

const CITY_BUDGET: u32 = 2_000_000;
const DOLLY_FRAMES: u16 = 60;
const FLIGHT_FRAMES: u16 = 480;

fn main() -> Result<()> {
    let mut suite = Suite::new()?;
    let cases = ["levels-build", "budget-whole", "budget-close", "budget-dolly", "stream-city"];
    let folder = test_data("levels", "splats").filter(|_| cases.iter().any(|c| suite.wants(c)));
    let Some(folder) = folder else { return suite.finish() };
    let scene = Scene::open(folder.join("real/playbot-lod0"))?;
    if suite.wants("levels-build") {
        build(&mut suite, &scene)?;
    }
    let levels = Levels::new(&scene);
    let (gpu, cameras) =
        (suite.gpu(), Cameras::open(folder.join("pictures/playbot.cameras.json"))?);
    let resident = GpuScene::from_levels(&gpu, &levels)?;
    for (view, case) in ["budget-whole", "budget-close"].into_iter().enumerate() {
        let expected =
            image::open(folder.join(format!("pictures/playbot.{view}.png")))?.into_rgb8();
        for budget in
            [250_000, 125_000, 31_000].into_iter().filter(|_| suite.wants(case)).collect::<Vec<_>>()
        {
            let mut studio = Studio::new(&gpu, Some(budget))?;
            let (id, camera) = ((case, budget.into()), &cameras.views()[view]);
            time_frame(&mut suite, id, &mut studio, (camera, &resident), &expected)?;
        }
    }
    if gpu.info().device_type == wgpu::DeviceType::Cpu {
        println!("skipped budget-dolly and stream-city: they are too large for a software adapter");
        return suite.finish();
    }
    if suite.wants("budget-dolly") {
        dolly(&mut suite, &resident, &cameras.views()[0])?;
    }
    if suite.wants("stream-city") {
        let (block, whole) = (Block::new(&levels)?, GpuScene::new(&gpu, &scene)?);
        // The last has room for all that the view wants.
        for (case, copies, gibibytes) in
            [("stream-city", 20, 1), ("stream-city", 200, 1), ("stream-city-roomy", 200, 3)]
        {
            stream(&mut suite, (case, gibibytes << 30), (&block, &whole), copies)?;
        }
    }
    suite.finish()
}

/// Two copies, a million splats, on two threads.
fn build(suite: &mut Suite, one: &Scene) -> Result<()> {
    let mut two = one.clone();
    two.translate(glam::DVec3::X * 2.2);
    two.append(one);
    let threads = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    let run = |_| {
        let start = Instant::now();
        let _levels = threads.install(|| Levels::new(&two));
        start.elapsed().as_secs_f64() * 1e3
    };
    suite.add(Record::new("levels-build", two.len() as u64, "resident", (0..3).map(run).collect()));
    Ok(())
}

/// Times a frame and its stages, and compares its picture with `expected`.
fn time_frame<'s>(
    suite: &'s mut Suite,
    (case, size): (&str, u64),
    studio: &mut Studio,
    (camera, scene): (&Camera, &GpuScene),
    expected: &[u8],
) -> Result<&'s mut Record> {
    let objects = [Object::new(scene)];
    let decibels = psnr(&studio.picture(camera, &objects)?, expected);
    let Studio { gpu, renderer, color } = studio;
    let visible = block_on(renderer.sorter().read_count())?;
    let target = TileTarget::new(color);
    let mut frame = |batch: &mut Batch<'_>| renderer.render(batch, camera, &objects, &target);
    let record = suite.time_gpu((case, size, "resident"), gpu, |_| Ok(()), &mut frame)?;
    let timings = gpu.submit(|batch| {
        frame(batch)?;
        batch.time(Split::OuterStages, &mut frame)
    })?;
    for (stage, time) in block_on(timings.wait())?.by_label() {
        record.note(&format!("{}_ms", stage.replace(' ', "_")), time.as_secs_f64() * 1e3);
    }
    Ok(record.note("psnr_db", decibels).note("visible", visible.into()))
}

/// Walks slowly towards the subject, and finds the greatest change of any patch between two frames:
/// under each budget, and with every splat, where all change is motion.
fn dolly(suite: &mut Suite, scene: &GpuScene, start: &Camera) -> Result<()> {
    for budget in [31_000, 125_000, scene.count()] {
        let mut studio = Studio::new(&suite.gpu(), Some(budget))?;
        let (mut last, mut changes, mut times) = (Vec::new(), Vec::new(), Vec::new());
        for frame in 0..DOLLY_FRAMES {
            let ahead = start.rotation().z_axis * 0.001 * f32::from(frame);
            let camera = start.with_pose(start.position() + ahead, start.rotation());
            let began = Instant::now();
            let picture = studio.picture(&camera, &[Object::new(scene)])?;
            times.push(began.elapsed().as_secs_f64() * 1e3);
            changes.extend((frame > 0).then(|| worst_patch(&last, &picture)));
            last = picture;
        }
        changes.sort_by(f64::total_cmp);
        suite
            .add(Record::new("budget-dolly", budget.into(), "resident", times))
            .note("usual_change", changes[changes.len() / 2])
            .note("worst_change", changes[changes.len() - 1]);
    }
    Ok(())
}

/// Times a settled frame from the edge of the city, then flies across it at 60 frames a second.
fn stream(
    suite: &mut Suite,
    (case, pool_bytes): (&str, u64),
    (block, one): (&Block, &GpuScene),
    copies: u16,
) -> Result<()> {
    let (gpu, places) = (suite.gpu(), city::places(copies));
    // The scene's y points down.
    let camera_at = |z: f32| {
        let eye = Vec3::new(0.3, -2.0, z - 3.0);
        Camera::look_at(SIZE, 0.7, eye, eye + Vec3::new(0.0, 2.0, 6.0), Vec3::NEG_Y)
    };
    let camera = camera_at(0.0);
    let expected = in_slabs(&mut Studio::new(&gpu, None)?, &camera, one, &places)?;

    let options = StreamOptions::default().pool_bytes(pool_bytes);
    let mut stream = Stream::new(&gpu, &block.tiled(places.clone())?, &options)?;
    let mut studio = Studio::new(&gpu, Some(CITY_BUDGET))?;
    studio.picture(&camera, &[Object::new(stream.scene())])?;
    block_on(stream.finish_loading())?;
    let id = (case, stream.scene().count().into());
    let record = time_frame(suite, id, &mut studio, (&camera, stream.scene()), &expected)?;
    record.note("pool_is_full", stream.is_full().into());

    let (length, target) = (places[places.len() - 1].z, TileTarget::new(&studio.color));
    let (mut slowest, mut most_memory) = (Duration::ZERO, 0);
    for frame in 0..FLIGHT_FRAMES {
        let camera = camera_at(length * f32::from(frame) / f32::from(FLIGHT_FRAMES));
        let began = Instant::now();
        gpu.submit(|batch| {
            stream.update(batch)?;
            studio.renderer.render(batch, &camera, &[Object::new(stream.scene())], &target)
        })?;
        slowest = slowest.max(began.elapsed());
        most_memory = most_memory.max(resident_bytes().unwrap_or(0));
        std::thread::sleep((Duration::from_secs(1) / 60).saturating_sub(began.elapsed()));
    }
    let errors = stream.take_errors();
    ensure!(errors.is_empty(), "{errors:?}");
    record
        .note("pool_mib", stream.scene().byte_len() as f64 / f64::from(1 << 20))
        .note("process_mib", most_memory as f64 / f64::from(1 << 20))
        .note("slowest_recording_ms", slowest.as_secs_f64() * 1e3);
    Ok(())
}

/// The picture with every splat. So many do not fit one frame, so it is made from the front in
/// slabs of depth, each laid under those before it.
fn in_slabs(
    studio: &mut Studio,
    camera: &Camera,
    one: &GpuScene,
    places: &[Vec3],
) -> Result<Vec<u8>> {
    let at = |&place| Object::new(one).transform(Affine3A::from_translation(place));
    let objects: Vec<_> = places.iter().map(at).collect();
    // With a budget, the copies outside a slab are left out.
    studio.renderer.set_budget(Some(u32::MAX));
    let mut sum = vec![glam::Vec4::ZERO; (SIZE[0] * SIZE[1]) as usize];
    for slab in 0..12_u8 {
        let near = 4.0 * f32::from(slab);
        studio.picture(&camera.with_clip(near.max(camera.near()), near + 4.0), &objects)?;
        let layer = block_on(studio.gpu.read_texture::<[u8; 4]>(studio.color.texture()))?;
        for (sum, pixel) in sum.iter_mut().zip(layer) {
            *sum += (1.0 - sum.w / 255.0) * glam::U8Vec4::from(pixel).as_vec4();
        }
    }
    Ok(sum.iter().flat_map(|pixel| (pixel.truncate() + 0.5).as_u8vec3().to_array()).collect())
}

/// The process's main memory, where the system tells.
fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}
