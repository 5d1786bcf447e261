//! Writing the splats as a file. It needs no GPU.

use std::path::Path;

use anyhow::{Context, Result};
use splats::{Axes, Format, Levels, Scene, SceneWriter, Warning};

use crate::cli::progress_bar;
use crate::cli::staging::Target;
use crate::output;

/// The splats in a chunk of `Levels`. It only sizes the progress bar.
const SPLATS_PER_CHUNK: u64 = 1 << 16;

pub(super) fn write(
    mut scene: Scene,
    format: Format,
    axes: Option<Axes>,
    out: &Path,
) -> Result<()> {
    let writer = SceneWriter::new(format);
    let writer = axes.into_iter().fold(writer, SceneWriter::axes);
    scene.convert_axes(writer.axes_for(&scene));
    let mut warnings = Vec::new();
    output::write(out, |file| {
        warnings = writer.write(&scene, file)?;
        Ok(())
    })?;
    report(&scene, warnings, out);
    Ok(())
}

/// Writes a streamed SOG whose index is `out`. It calls `read` only after creating the folder, so
/// that an unwritable one fails at once.
pub(super) fn write_streamed(
    read: impl FnOnce() -> Result<Scene>,
    axes: Option<Axes>,
    out: &Path,
) -> Result<()> {
    let target = Target::tree(out)?;
    let writer = axes.into_iter().fold(SceneWriter::new(Format::Sog), SceneWriter::axes);
    let mut scene = read()?;
    scene.convert_axes(writer.axes_for(&scene));
    let levels = Levels::new(&scene);
    let bar = progress_bar("writing", levels.counts().iter().sum::<u64>() / SPLATS_PER_CHUNK);
    let put = |path: &str, bytes: &[u8]| {
        bar.inc(path.ends_with("/meta.json").into());
        match path.split_once('/') {
            Some((folder, name)) => target.write_below(folder, name, bytes),
            None => std::fs::write(target.staged_path(0), bytes),
        }
    };
    let warnings = writer.write_levels(&levels, put);
    drop(bar);
    let warnings = warnings.with_context(|| format!("cannot write {}", out.display()))?;
    target.commit()?;
    report(&scene, warnings, out);
    println!("{} levels of detail", levels.counts().len());
    Ok(())
}

fn report(scene: &Scene, warnings: Vec<Warning>, out: &Path) {
    let mut degree = scene.sh_degree();
    for warning in warnings {
        let advice = match warning {
            Warning::UnusualAxes { usual, .. } => format!("; --to-axes {usual} stands it up"),
            Warning::OriginDropped => format!(": {}", scene.origin()),
            Warning::BandsDropped(kept) => {
                degree = kept;
                String::new()
            }
            _ => String::new(),
        };
        eprintln!("warning: {}: {warning}{advice}", out.display());
    }
    println!("{} splats, SH degree {degree}", scene.len());
}
