//! Loading splat files on two cores: a PLY of 6 million splats, and real files in the other formats.
//!
//! Each load runs in a process of its own, so that it gets fresh pages and its peak memory is its own.
//! Files come from the page cache: this measures the reader, not the disk.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use glam::{Quat, Vec3};
use resident_benches::{Record, Suite, test_data};
use serde::{Deserialize, Serialize};
use splats::{Scene, SceneReader, Splat};

/// Set in a child process, to the file that it is to load.
const CHILD: &str = "RESIDENT_LOAD";
const RUNS: usize = 3;
const PATTERN: u32 = 60_000;
const REPEATS: u32 = 100;

#[derive(Serialize, Deserialize)]
struct Load {
    ms: f64,
    splats: u64,
    scene_bytes: u64,
    /// Of the whole process, where the system tells.
    peak_bytes: Option<u64>,
    last_center: [f32; 3],
}

fn main() -> Result<()> {
    if let Some(path) = std::env::var_os(CHILD) {
        return Ok(serde_json::to_writer(std::io::stdout(), &load(path.as_ref())?)?);
    }
    let mut suite = Suite::new()?;
    let Some(cores) = two_cores() else {
        println!("skipped the load benchmarks: they need Linux, taskset and two cores");
        return Ok(());
    };
    if suite.wants("load-ply") {
        let mut file = tempfile::NamedTempFile::new()?;
        let last = write_large_ply(file.as_file_mut())?;
        let load = measure(&mut suite, "load-ply", file.path(), &cores)?;
        let complete = load.splats == u64::from(PATTERN * REPEATS);
        ensure!(complete && load.last_center == last.to_array(), "the PLY was misread");
    }
    for (case, file, splats) in [
        ("load-compressed-ply", "biker.compressed.ply", 152_746),
        ("load-spz", "biker.spz", 152_746),
        ("load-sog", "playbot-lod0", 500_000),
    ] {
        if suite.wants(case)
            && let Some(path) = test_data(case, &format!("splats/real/{file}"))
        {
            ensure!(
                measure(&mut suite, case, &path, &cores)?.splats == splats,
                "{file} was misread"
            );
        }
    }
    suite.finish()
}

fn measure(suite: &mut Suite, case: &str, path: &Path, cores: &str) -> Result<Load> {
    let run = |_| {
        let mut child = Command::new("taskset");
        child.args(["-c", cores]).arg(std::env::current_exe()?).env(CHILD, path);
        let output = child.output()?;
        ensure!(output.status.success(), "{case}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(serde_json::from_slice(&output.stdout)?)
    };
    let mut loads: Vec<Load> = (0..RUNS).map(run).collect::<Result<_>>()?;
    let times = loads.iter().map(|load| load.ms).collect();
    let peak = loads.iter().filter_map(|load| load.peak_bytes).max();
    let load = loads.pop().context("there were no runs")?;

    let record = suite.add(Record::new(case, load.splats, "resident", times));
    if path.is_file() {
        record.note("mb_per_s", fs::metadata(path)?.len() as f64 / 1e3 / record.median_ms);
    }
    if let Some(peak) = peak {
        record.note("peak_over_scene", peak as f64 / load.scene_bytes as f64);
    }
    Ok(load)
}

fn load(path: &Path) -> Result<Load> {
    // Some sandboxes keep no high-water mark, so the size is also sampled along the way.
    let bytes = |field| Some(1024 * status(field)?.trim_end_matches(" kB").parse::<u64>().ok()?);
    let mut sampled = None;
    let start = Instant::now();
    let scene =
        SceneReader::new().on_progress(|_| sampled = sampled.max(bytes("VmRSS:"))).open(path)?;
    Ok(Load {
        ms: start.elapsed().as_secs_f64() * 1e3,
        splats: scene.len() as u64,
        scene_bytes: scene.byte_len(),
        peak_bytes: sampled.max(bytes("VmHWM:")),
        last_center: scene.splats().last().context("the scene is empty")?.center.into(),
    })
}

fn status(field: &str) -> Option<String> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| Some(line.strip_prefix(field)?.trim().to_owned()))
}

/// The first two cores that this process may use, as `taskset` takes them.
fn two_cores() -> Option<String> {
    let output =
        Command::new("taskset").args(["-cp", &std::process::id().to_string()]).output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    let mut cores = text
        .split_whitespace()
        .last()?
        .split(',')
        .filter_map(|range| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            Some(first.parse::<u32>().ok()?..=last.parse().ok()?)
        })
        .flatten();
    Some(format!("{},{}", cores.next()?, cores.next()?))
}

/// Writes 248-byte rows of SH degree 3, as trainers do, and returns the last centre.
fn write_large_ply(file: &mut File) -> Result<Vec3> {
    let vector = |index: u32| (Vec3::new(1.3, 2.9, 4.7) * index as f32).map(f32::sin);
    let splat = |index| Splat {
        center: 10.0 * vector(index),
        scale: (2.0 * vector(index + 1) - 4.0).exp(),
        rotation: Quat::from_scaled_axis(vector(index + 2)),
        color: 0.5 + vector(index + 3),
        opacity: 0.5 + 0.49 * vector(index + 4).x,
    };
    let (splats, sh) = ((0..PATTERN).map(splat), (0..15 * PATTERN).map(vector));
    let mut bytes = Vec::new();
    Scene::with_sh(splats.collect(), 3, sh.collect())?.write_ply(&mut bytes)?;

    let (header, rows) = bytes.split_at(bytes.len() - 248 * PATTERN as usize);
    let header =
        str::from_utf8(header)?.replace(&PATTERN.to_string(), &(PATTERN * REPEATS).to_string());
    file.write_all(header.as_bytes())?;
    (0..REPEATS).try_for_each(|_| file.write_all(rows))?;
    Ok(splat(PATTERN - 1).center)
}
