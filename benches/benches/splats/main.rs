//! Whole frames of splats at 1080p: both renderers, stage by stage, beside gsplat and wgpu-3dgs-viewer.

mod after_huge;
mod case;
mod gsplat;
#[cfg(feature = "peers")]
mod viewer;

use anyhow::Result;
use gpu_core::wgpu::{TextureFormat, TextureUsages, TextureView};
use gpu_core::{Batch, Gpu, RenderTarget, Split};
use pollster::block_on;
use resident_benches::{Record, Suite, test_data};
use splats::{GpuScene, Object, QuadRenderer, RenderOptions, Scene, TileRenderer, TileTarget};

use case::{Case, draw_stage};

/// Quads can take a third of a second on a GPU with little raster hardware.
const QUAD_FRAMES: usize = 5;

fn main() -> Result<()> {
    let mut suite = Suite::new()?;
    let mut cases = Case::all()?;
    let mut extremes: Vec<_> = cases.last().into_iter().flat_map(Case::extremes).collect();
    cases.retain(|case| suite.wants(case.name));
    extremes.retain(|case| suite.wants(case.name));
    let path = test_data("splats", "splats/real/playbot-lod0")
        .filter(|_| cases.len() + extremes.len() > 0);
    let Some(path) = path else { return suite.finish() };
    let one = Scene::open(path)?;
    let (gpu, baseline) = (suite.gpu(), suite.baseline_gpu()?);
    for case in &cases {
        let scene = case.scene(&one)?;
        tiles(&mut suite, case, &GpuScene::new(&baseline, &scene)?, "resident-portable")?;
        let uploaded = GpuScene::new(&gpu, &scene)?;
        tiles(&mut suite, case, &uploaded, "resident")?;
        if case.name == "splats-whole" {
            suite.add(after_huge::measure(case, &uploaded)?);
        }
        suite.add(quads(&gpu, case, &uploaded)?);
        #[cfg(feature = "peers")]
        match viewer::measure(&gpu, case, &scene) {
            Ok(record) => _ = suite.add(record),
            Err(error) => println!("skipped wgpu-3dgs-viewer: {error}"),
        }
    }
    for mut case in extremes {
        let scene = GpuScene::new(&gpu, &case.scene(&one)?)?;
        let (color, frame) = quad_frame(&gpu, &case, &scene)?;
        gpu.submit(frame)?;
        case.expected = Case::read_rgb(&gpu, &color)?;
        tiles(&mut suite, &case, &scene, "resident")?;
    }
    #[cfg(not(feature = "peers"))]
    println!("skipped wgpu-3dgs-viewer: it needs `--features peers`");
    for record in gsplat::measure(&cases, &one)? {
        suite.add(record);
    }
    suite.finish()
}

fn tiles(suite: &mut Suite, case: &Case, scene: &GpuScene, implementation: &str) -> Result<()> {
    let gpu = scene.arrays().gpu();
    let color = case.target(gpu, TextureFormat::Rgba8Unorm, TextureUsages::STORAGE_BINDING)?;
    let (objects, target) = ([Object::new(scene)], TileTarget::new(&color));
    let mut renderer = TileRenderer::new(gpu, &RenderOptions::default())?;
    renderer.set_capacity(scene.count())?;
    let usage = block_on(renderer.render_complete(&case.camera, &objects, &target))?;

    let mut frame = |batch: &mut Batch<'_>| renderer.render(batch, &case.camera, &objects, &target);
    let id = (case.name, scene.count().into(), implementation);
    let record = suite.time_gpu(id, gpu, |_| Ok(()), &mut frame)?;
    record.more.extend(stages(gpu, 31, &mut frame)?.medians());
    let bytes = scene.byte_len() + renderer.byte_len();
    record
        .note("psnr_db", case.check(gpu, &color, case.least_psnr)?)
        .note("visible", block_on(renderer.sorter().read_count())?.into())
        .note("tile_entries", usage.entries.into())
        .note("bytes_per_splat", bytes as f64 / f64::from(scene.count()));
    Ok(())
}

/// A texture, and what records a frame of quads into it.
fn quad_frame(
    gpu: &Gpu,
    case: &Case,
    scene: &GpuScene,
) -> Result<(TextureView, impl FnMut(&mut Batch<'_>) -> gpu_core::Result<()>)> {
    let format = TextureFormat::Rgba16Float;
    let color = case.target(gpu, format, TextureUsages::RENDER_ATTACHMENT)?;
    let mut renderer =
        QuadRenderer::new(gpu, RenderTarget::new(format), &RenderOptions::default())?;
    Ok((color.clone(), move |batch: &mut Batch<'_>| {
        renderer.prepare(batch, &case.camera, &[Object::new(scene)])?;
        draw_stage(batch, &color, |pass| renderer.draw(pass))
    }))
}

fn quads(gpu: &Gpu, case: &Case, scene: &GpuScene) -> Result<Record> {
    let (color, frame) = quad_frame(gpu, case, scene)?;
    let times = stages(gpu, QUAD_FRAMES, frame)?;
    let mut record = times.record(case, scene.count().into(), "resident-quads");
    record.note("psnr_db", case.check(gpu, &color, 45.0)?);
    Ok(record)
}

/// Each stage of a frame, and its milliseconds in every run.
struct Stages(Vec<(String, Vec<f64>)>);

/// Times the stages of `runs` frames in one submit, after as many that are not timed.
fn stages(
    gpu: &Gpu,
    runs: usize,
    mut frame: impl FnMut(&mut Batch<'_>) -> gpu_core::Result<()>,
) -> Result<Stages> {
    let pending = gpu.submit(|batch| {
        (0..runs).try_for_each(|_| frame(batch))?;
        batch.time(Split::OuterStages, |batch| (0..runs).try_for_each(|_| frame(batch)))
    })?;
    let timings = block_on(pending.wait())?;
    let stage = |(label, _): (&str, _)| {
        let spans = timings.spans().iter().filter(|span| span.label == label);
        (label.replace(' ', "_"), spans.map(|span| span.duration.as_secs_f64() * 1e3).collect())
    };
    Ok(Stages(timings.by_label().into_iter().map(stage).collect()))
}

impl Stages {
    fn medians(&self) -> impl Iterator<Item = (String, f64)> {
        self.0.iter().map(|(label, times)| (format!("{label}_ms"), median(times.clone())))
    }

    /// The frame of a renderer that ends in the stage `draw`.
    fn record(&self, case: &Case, size: u64, implementation: &str) -> Record {
        let sums = |stages: &[(String, Vec<f64>)]| -> Vec<f64> {
            (0..stages[0].1.len())
                .map(|run| stages.iter().map(|(_, times)| times[run]).sum())
                .collect()
        };
        let mut record = Record::new(case.name, size, implementation, sums(&self.0));
        record.more.extend(self.medians());
        record.note("before_draw_ms", median(sums(&self.0[..self.0.len() - 1])));
        record
    }
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
