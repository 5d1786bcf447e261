//! Ctrl-C and SIGTERM, in each part of a run.

#![cfg(unix)]

mod common;

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use common::{Scratch, words};
use glam::Vec3;
use gpu_core::self_test::scrambled;
use splats::{Scene, Splat};

const SIGNALS: [(&str, i32); 2] = [("INT", 130), ("TERM", 143)];

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names = Vec::from_iter(entries.map(|it| it.file_name().into_string().unwrap()));
    names.sort();
    names
}

/// The limit only keeps a failure from hanging the tests.
fn wait_until(child: &mut Child, mut done: impl FnMut(&mut Child) -> bool) {
    let start = Instant::now();
    while !done(child) {
        if start.elapsed() > Duration::from_secs(120) {
            child.kill().unwrap();
            panic!("gave up waiting");
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Sends each signal to a run of `line` once it has `begun`, and asserts that the run ends with the
/// signal's status and leaves the folder as it was. What `begun` returns lives until then.
fn interrupt<T>(scratch: &Scratch, line: &str, begun: impl Fn() -> Option<T>) {
    let before = names(&scratch.path("."));
    for (signal, status) in SIGNALS {
        let (mut child, mut kept) = (scratch.command(&words(line)).spawn().unwrap(), None);
        wait_until(&mut child, |child| {
            assert_eq!(child.try_wait().unwrap(), None, "{line}: it ended by itself");
            kept = begun();
            kept.is_some()
        });
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        wait_until(&mut child, |child| child.try_wait().unwrap().is_some());
        assert_eq!(child.wait().unwrap().code(), Some(status), "{line}, SIG{signal}");
        assert_eq!(names(&scratch.path(".")), before, "{line}, SIG{signal}");
    }
}

/// The hidden files and folders in `folder`, if there are any.
fn hidden(folder: &Path) -> Option<Vec<String>> {
    let mut names = names(folder);
    names.retain(|name| name.starts_with('.'));
    Some(names).filter(|names| !names.is_empty())
}

/// The input is a pipe that stays open and empty, so reading it would never end.
#[test]
fn while_a_file_is_read() {
    let scratch = Scratch::new();
    let pipe = scratch.path("in.ply");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    for line in [
        "splats in.ply --out new/turn/",
        "splats in.ply --out a.spz",
        "normals in.ply --out a.obj",
        "cloth in.ply --out a.pc2",
    ] {
        // Opening it waits for the reader.
        interrupt(&scratch, line, || Some(File::options().write(true).open(&pipe).unwrap()));
    }
}

#[test]
fn while_a_scene_goes_to_the_gpu() {
    let scratch = Scratch::new();
    let line = "splats --frames 100000 --out new/turn/ --depth new/turn/depth/";
    interrupt(&scratch, line, || hidden(&scratch.path("new/turn/depth")));
}

#[test]
fn while_a_point_cache_is_written() {
    let scratch = Scratch::new();
    let line = "cloth --resolution 8 --frames 1000000 --out a.pc2";
    interrupt(&scratch, line, || hidden(&scratch.path(".")));
}

#[test]
fn while_a_file_is_replaced() {
    // A SOG's harmonics are clustered, which takes seconds for this many.
    const SPLATS: u32 = 100_000;
    let point =
        |index: u32| Vec3::from_slice(&scrambled(index).to_le_bytes().map(f32::from)) / 255.0;
    let splats = (0..SPLATS).map(|index| Splat::round(point(index), 0.1, Vec3::X)).collect();
    let scene = Scene::with_sh(splats, 3, (0..15 * SPLATS).map(point).collect()).unwrap();
    let scratch = Scratch::new();
    scene.write_ply(File::create(scratch.path("a.ply")).unwrap()).unwrap();
    fs::write(scratch.path("a.sog"), "old").unwrap();
    interrupt(&scratch, "splats a.ply --out a.sog", || hidden(&scratch.path(".")));
    assert_eq!(fs::read(scratch.path("a.sog")).unwrap(), b"old");
}
