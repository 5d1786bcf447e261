//! `resident cloth`.

mod animation;
mod args;
mod destination;
mod point_cache;
mod shapes;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use gpu_core::Gpu;

pub(super) use self::args::Args;
use self::destination::{Destination, Kind};
use self::shapes::Shapes;
use super::{Device, progress_bar};
use crate::canvas;
use crate::mesh::{self, Measure, Mesh};
use crate::scenes::cloth::{Body, NormalsOn, Scene, Subject, shortfalls};
use crate::viewer::views::ClothView;

/// Frames in a second.
const FRAME_RATE: u8 = 60;
const FRAME_TIME: f32 = 1.0 / FRAME_RATE as f32;
/// A body that is more metres across than this is likely to be in centimetres or inches.
const LARGEST_BODY: f32 = 20.0;

pub(super) async fn run(args: Args, device: &Device) -> Result<()> {
    let kind = Kind::of(&args)?;
    if let Some(wind) = args.wind {
        ensure!((0.0..=100.0).contains(&wind), "--wind is {wind}, but must be from 0 to 100 m/s");
    }
    let (meshes, given) = read(&args)?;
    // The subject, with its kind and resolution if it is generated.
    let subject = |gpu: &Gpu| match &given {
        Some(subject) => anyhow::Ok((args.configure(subject.clone()), None)),
        None => {
            let side = args.resolution.unwrap_or_else(|| args.scene.usual_resolution(gpu));
            Ok((args.configure(args.scene.subject(gpu, side)?), Some((args.scene, side))))
        }
    };
    let view = |gpu: &Gpu, target| {
        let (subject, generated) = subject(gpu)?;
        let mut view = ClothView::new(gpu, target, &subject, generated)?;
        set_controls(&args, &mut view.scene, &subject)?;
        Ok(view)
    };
    let Some(out) = device.file_or_window(args.out.as_deref(), "cloth.png", view)? else {
        return Ok(());
    };

    let gpu = device.open().await?;
    let (subject, _) = subject(&gpu)?;
    let mut scene = Scene::new(&gpu, canvas::TARGET, &subject)?;
    set_controls(&args, &mut scene, &subject)?;
    let shapes = Shapes::new(&subject, meshes, &args);
    let mut destination = Destination::new(kind, out, shapes, &args)?;

    start(&gpu, &mut scene, &subject, args.skip).await?;
    let elapsed = simulate(&gpu, &mut scene, args.frames, &mut destination).await?;
    let overflows = scene.cloth().overflows().read(..).await?[0];
    destination.finish(&gpu, &scene).await?;
    report(&args, &scene, &subject, elapsed, kind);
    if overflows > 0 {
        eprintln!(
            "warning: the cloth was too crowded {overflows} times, and may have missed contacts"
        );
    }
    Ok(())
}

/// Reads the garments' files. With none, there is no subject yet: it is generated once a GPU is
/// open.
fn read(args: &Args) -> Result<(Vec<Mesh>, Option<Subject>)> {
    if args.mesh.is_empty() {
        return Ok((Vec::new(), None));
    }
    let hold = args.hold()?;
    let read = |path: &PathBuf| Ok(mesh::read(path)?.mesh);
    let meshes = args.mesh.iter().map(read).collect::<Result<Vec<_>>>()?;
    let names: Vec<_> = args.mesh.iter().map(|path| path.display().to_string()).collect();
    let named: Vec<_> = names.iter().map(String::as_str).zip(&meshes).collect();
    let subject = match &args.body {
        Some(path) => Subject::worn(&named, &hold, read_body(path, &named)?)?,
        None => Subject::meshes(&named, &hold)?,
    };
    Ok((meshes, Some(subject)))
}

/// Reads the body. Warns if it seems not to be in metres, or lies far from one of `garments`.
fn read_body(path: &Path, garments: &[(&str, &Mesh)]) -> Result<Body> {
    let body = Body::new(mesh::read(path)?).with_context(|| path.display().to_string())?;
    let size = body.mesh().size();
    if size > LARGEST_BODY {
        eprintln!("warning: {}: it is {size:.0} m across; is it in metres?", path.display());
    }
    let (body_centre, body_radius) = body.mesh().bounding_sphere();
    for (name, garment) in garments {
        let (centre, radius) = garment.bounding_sphere();
        if centre.distance(body_centre) > radius + body_radius {
            eprintln!(
                "warning: {name}: it is far from the body; both must be in one space, in metres"
            );
        }
    }
    Ok(body)
}

/// Applies the flags, and warns if the solver cannot reach the fabric's stiffness.
fn set_controls(args: &Args, scene: &mut Scene, subject: &Subject) -> Result<()> {
    args.apply(&mut scene.controls);
    for shortfall in shortfalls(scene, subject)? {
        eprintln!("warning: {shortfall}; more --substeps would bring it closer");
    }
    Ok(())
}

/// Brings the scene to frame 0, where a body has eased into its animation and `skip` frames have passed.
async fn start(gpu: &Gpu, scene: &mut Scene, subject: &Subject, skip: u32) -> Result<()> {
    let lead_in = subject.body.as_ref().map_or(0.0, |body| body.lead_in());
    #[expect(clippy::cast_possible_truncation, reason = "it is under a second of frames")]
    let frames = (lead_in * f32::from(FRAME_RATE)).round() as usize + skip as usize;
    let bar = progress_bar("dressing", 1 + frames as u64);
    // A first step of zero seconds puts everything in its first pose, and binds the garments there.
    for seconds in std::iter::once(0.0).chain(std::iter::repeat_n(FRAME_TIME, frames)) {
        gpu.submit(|batch| scene.advance(batch, seconds))?;
        scene.finish_frame(gpu).await?;
        gpu.idle().await?;
        bar.inc(1);
    }
    Ok(())
}

/// Returns how long the frames took.
async fn simulate(
    gpu: &Gpu,
    scene: &mut Scene,
    frames: u32,
    destination: &mut Destination<'_>,
) -> Result<Duration> {
    let (bar, start, mut previous) =
        (progress_bar("simulating", frames.into()), Instant::now(), None);
    for number in 0..frames {
        destination.add_frame(gpu, number, scene).await?;
        let frame =
            gpu.submit(|batch| scene.advance(batch, FRAME_TIME).map(|_| batch.submission()))?;
        scene.finish_frame(gpu).await?;
        // One frame runs while the next is recorded, as in a window.
        if let Some(previous) = previous.replace(frame) {
            previous.wait().await?;
        }
        bar.inc(1);
    }
    gpu.idle().await?;
    Ok(start.elapsed())
}

fn report(args: &Args, scene: &Scene, subject: &Subject, elapsed: Duration, kind: Kind) {
    let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
    let (vertices, triangles) = (scene.cloth().vertex_count(), subject.triangle_count());
    let (frames, traffic) = (args.frames, scene.traffic());
    println!("{vertices} vertices, {triangles} triangles, {frames} frames");
    let writing = if kind.is_sequence() { ", writing included" } else { "" };
    println!("{:.3} ms a frame{writing}", milliseconds(elapsed) / f64::from(frames.max(1)));
    match args.normals {
        NormalsOn::Gpu => println!("normals on the GPU: {} bytes moved a frame", traffic.bytes),
        NormalsOn::Cpu => println!(
            "normals on the CPU: {} bytes moved a frame, {:.3} ms to compute and upload",
            traffic.bytes,
            milliseconds(traffic.time)
        ),
    }
}
