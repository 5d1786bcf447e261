//! `resident splats`.

mod args;
mod camera_flags;
mod convert;
mod destination;
mod edits;
mod png;
mod series;
mod values;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use splats::{Axes, Camera, Cameras, Format, Scene, SceneReader};

pub(super) use self::args::Args;
use self::camera_flags::FileSpace;
use self::destination::Destination;
use self::series::{Frame, SeriesRenderer};
pub(super) use self::values::size;
use super::{Device, progress_bar};
use crate::output;
use crate::scenes::orbit::Orbit;
use crate::scenes::splats::{Model, Painter, Renderer, Style, World, island};
use crate::viewer::views::SplatsView;

const DEFAULT_SIZE: [u32; 2] = [1280, 960];

pub(super) async fn run(args: Args, device: &Device) -> Result<()> {
    let is_folder = args.out.as_deref().is_some_and(destination::names_folder);
    if let Some(out) = args.out.as_deref().filter(|out| Model::is_index(out)) {
        if let Some(flag) = args.picture_flag() {
            usage_error(&format!("{flag} is for pictures, and --out names a streamed SOG"));
        }
        return convert::write_streamed(|| join_and_edit(&args), args.to_axes, out);
    }
    if let Some(out) = args.out.as_deref().filter(|_| !is_folder)
        && output::kind(out, &["png", "ply", "splat", "spz", "sog", "glb"])? != "png"
        && let Some(format) = Format::for_output(out)
    {
        if let Some(flag) = args.picture_flag() {
            usage_error(&format!("{flag} is for pictures, and --out names a {format} file"));
        }
        return convert::write(join_and_edit(&args)?, format, args.to_axes, out);
    }
    if args.to_axes.is_some() {
        eprintln!("warning: --to-axes changes no picture; --axes says which way a file is up");
    }
    if args.frames.is_some() && !is_folder {
        usage_error("--frames needs --out to name a folder");
    }
    if args.depth.is_some() && args.out.is_none() {
        usage_error("--depth needs --out");
    }
    if args.depth.is_some() && args.renderer == Some(Renderer::Quads) {
        usage_error("--depth needs --renderer tiles");
    }
    let cameras = args.cameras.as_deref().map(|path| read_cameras(path, args.view)).transpose()?;
    let models = read_models(&args).await?;
    let first = &models[0].scene;
    let cameras = cameras.map(|cameras| cameras.with_origin(first.origin()));
    let (style, space) = (args.style(&models), FileSpace::of(first));
    let view = |gpu: &_, target| {
        let name = args.files.first().and_then(|path| path.file_name());
        let name = name.or((!args.edits.is_empty()).then_some("island".as_ref()));
        let named = (name.map(|name| name.to_string_lossy().into_owned()), models.clone());
        let renderer = args.renderer.unwrap_or_else(|| Renderer::fastest_on(gpu));
        let mut view =
            SplatsView::new(gpu, target, named, Style { renderer, ..style }, args.pool())?;
        (view.orbit, view.lens) = args.camera_flags.apply(view.orbit, space)?;
        if let Some(cameras) = &cameras {
            let (camera, upright) =
                (cameras.views()[args.view.unwrap_or(0)], first.axes().to(Axes::RUB));
            view.orbit = view
                .orbit
                .looking_from(upright * camera.position(), upright * camera.rotation().z_axis);
        }
        Ok(view)
    };
    let Some(out) = device.file_or_window(args.out.as_deref(), "splats.png", view)? else {
        return Ok(());
    };
    let destination = Destination::new(&out, args.depth.as_deref(), is_folder)?;

    let gpu = device.open().await?;
    let axes = if cameras.is_some() { first.axes() } else { Axes::RUB };
    let world = World::new(&gpu, &models, axes, args.pool())?;
    drop(models);
    let frames = match &cameras {
        Some(cameras) => frames_from_cameras(&args, cameras, is_folder),
        None => frames_around_scene(&args, &world, space)?,
    };
    let depth_scale = args.depth_scale.unwrap_or_else(|| fitting_depth_scale(&frames, &world));
    let painter = Painter::new(&gpu, style)?;

    let start = Instant::now();
    let series = SeriesRenderer { gpu, world, painter, depth_scale, warned_of_pool: false };
    let (splats, clipped) = (series.world.count(), series.render_all(&frames, &destination).await?);
    destination.commit()?;
    let (count, seconds) = (frames.len(), start.elapsed().as_secs_f64());
    match &frames[..] {
        [frame] => {
            println!(
                "{splats} splats, {}×{} pixels",
                frame.camera.size()[0],
                frame.camera.size()[1]
            )
        }
        _ => println!(
            "{splats} splats, {count} pictures in {seconds:.2} s, {:.1} frames a second to disk",
            count as f64 / seconds
        ),
    }
    if args.depth.is_some() {
        println!("depth is the 16-bit value / {depth_scale}, and 0 where there are no splats");
    }
    if clipped > 0 {
        eprintln!(
            "warning: {clipped} depths are past 65535 / {depth_scale}; lower --depth-scale to keep them"
        );
    }
    Ok(())
}

/// Ends the program as clap does, for flags that conflict only in some of their values.
fn usage_error(problem: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{problem}\n")).exit()
}

/// All the files as one scene, in the axes of the first.
fn join_and_edit(args: &Args) -> Result<Scene> {
    let mut scenes = read_scenes(args)?.into_iter();
    let mut all = scenes.next().unwrap_or_default();
    let known = all.warnings().len();
    for mut next in scenes {
        next.convert_axes(all.axes());
        all.append(&next);
    }
    all.warnings()[known..].iter().for_each(|warning| eprintln!("warning: {warning}"));
    args.edits.apply(&mut all)?;
    Ok(all)
}

/// At least one scene.
fn read_scenes(args: &Args) -> Result<Vec<Scene>> {
    if args.files.is_empty() {
        return Ok(vec![island()]);
    }
    args.files.iter().map(|path| read_scene(args, path)).collect()
}

/// At least one model. They have levels of detail if they are streamed, or the budget needs them.
async fn read_models(args: &Args) -> Result<Arc<[Model]>> {
    let mut models = Vec::new();
    if args.edits.is_empty() && !args.files.is_empty() {
        for path in &args.files {
            let streamed = Model::open_streamed(path, args.axes).await?;
            models.push(streamed.map_or_else(|| read_scene(args, path).map(Model::from), Ok)?);
        }
    } else {
        models.push(join_and_edit(args)?.into());
    }
    if args.budget.is_some_and(|budget| u64::from(budget) < models.iter().map(Model::count).sum()) {
        models.iter_mut().for_each(|model| *model = model.with_levels());
    }
    Ok(models.into())
}

fn read_scene(args: &Args, path: &Path) -> Result<Scene> {
    const STEPS: u16 = 1000;
    let bar = progress_bar("reading", STEPS.into());
    #[expect(clippy::cast_possible_truncation, reason = "a bar shows whole steps")]
    let reader = SceneReader::new()
        .max_sh_degree(args.sh_degree)
        .size_limit(args.size_limit)
        .on_progress(move |done| bar.set_position((done * f32::from(STEPS)) as u64));
    let scene = args.axes.into_iter().fold(reader, SceneReader::axes).open(path)?;
    let cause = scene.warnings().first().map(|warning| format!(": {warning}"));
    ensure!(
        !scene.is_empty(),
        "{}: it holds no splats{}",
        path.display(),
        cause.unwrap_or_default()
    );
    scene.warnings().iter().for_each(|warning| eprintln!("warning: {}: {warning}", path.display()));
    Ok(scene)
}

fn read_cameras(path: &Path, view: Option<usize>) -> Result<Cameras> {
    let (cameras, view) = (Cameras::open(path)?, view.unwrap_or(0));
    let last = cameras.views().len() - 1;
    let problem =
        || format!("{}: there is no view {view}; it has views 0 to {last}", path.display());
    cameras.views().get(view).with_context(problem)?;
    cameras
        .warnings()
        .iter()
        .for_each(|warning| eprintln!("warning: {}: {warning}", path.display()));
    Ok(cameras)
}

fn frames_from_cameras(args: &Args, cameras: &Cameras, is_folder: bool) -> Vec<Frame> {
    let frame = |number, camera: Camera| Frame {
        number,
        camera: args.size.map_or(camera, |size| camera.with_size(size)),
    };
    if let Some(frames) = args.frames {
        let glide =
            |number| frame(number, cameras.glide(number as f32 / (frames - 1).max(1) as f32));
        return (0..frames).map(glide).collect();
    }
    let only = args.view.or((!is_folder).then_some(0));
    let numbers = only.map_or(0..cameras.views().len(), |view| view..view + 1);
    numbers.map(|number| frame(number, cameras.views()[number])).collect()
}

/// The cameras of one turn around the scene, spaced so that the frames loop.
fn frames_around_scene(args: &Args, world: &World, space: FileSpace) -> Result<Vec<Frame>> {
    let (size, frames) = (args.size.unwrap_or(DEFAULT_SIZE), args.frames.unwrap_or(1));
    let (start, lens) =
        args.camera_flags.apply(world.framing(size[0] as f32 / size[1] as f32), space)?;
    let frame = |number| {
        let yaw = start.yaw + std::f32::consts::TAU * number as f32 / frames as f32;
        Frame { number, camera: lens.camera(&Orbit { yaw, ..start }, size) }
    };
    Ok((0..frames).map(frame).collect())
}

/// The default `--depth-scale`: the greatest of 1, 2 or 5 times a power of ten with which the
/// depths of the scene's subject fit in 16 bits.
fn fitting_depth_scale(frames: &[Frame], world: &World) -> f32 {
    let bounds = world.bounds();
    let distances = frames.iter().map(|frame| frame.camera.position().distance(bounds.center()));
    let most = f32::from(u16::MAX) / (distances.fold(0.0, f32::max) + 2.0 * bounds.radius());
    let power = 10f32.powf(most.log10().floor());
    [5.0, 2.0].map(|digit| digit * power).into_iter().find(|&scale| scale <= most).unwrap_or(power)
}
