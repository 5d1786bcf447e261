//! Editing, converting and aiming with `resident splats`.

mod common;

use std::fs;

use common::{Scratch, text};
use glam::{DVec3, Vec3, vec3};
use image::RgbImage;
use splats::{Antialiasing, Axes, Scene, Splat};
use test_support::{data, data_test};

/// A folder with `a.ply`, whose y points down: red at x = 1, green at y = -1, and blue at z = 1.
fn scratch() -> Scratch {
    let scratch = Scratch::new();
    let centers = [Vec3::X, Vec3::NEG_Y, Vec3::Z];
    let mut scene =
        Scene::new(centers.map(|center| Splat::round(center, 0.1, center.abs())).into());
    scene.splats_mut()[2].opacity = 0.9;
    scene.set_axes(Axes::RDF);
    scene.write_ply(fs::File::create(scratch.path("a.ply")).unwrap()).unwrap();
    scratch
}

fn words(line: &str) -> Vec<&str> {
    ["splats"].into_iter().chain(line.split(' ')).collect()
}

fn picture(scratch: &Scratch, args: &[&str]) -> RgbImage {
    scratch.succeeds(&[args, &["--out", "p.png"]].concat());
    image::open(scratch.path("p.png")).unwrap().into_rgb8()
}

/// The brightest pixel of red, green and blue, where that colour shows.
fn spots(picture: &RgbImage) -> [Option<(u32, u32)>; 3] {
    [0, 1, 2].map(|channel| {
        let (x, y, pixel) = picture.enumerate_pixels().max_by_key(|pixel| pixel.2[channel])?;
        (pixel[channel] > 150).then_some((x, y))
    })
}

#[test]
fn every_format_comes_up_the_same_way() {
    let scratch = scratch();
    let look = |name| spots(&picture(&scratch, &words(&format!("{name} --size 40x40"))));
    let expected = look("a.ply");
    assert!(expected.iter().all(Option::is_some));
    for name in ["b.compressed.ply", "b.splat", "b.spz", "b.sog", "b.GLB"] {
        assert_eq!(scratch.succeeds(&words(&format!("a.ply --out {name}"))).stderr, "");
        assert_eq!(look(name), expected, "{name}");
    }
    let printed = scratch.succeeds(&words("b.spz --out c.ply"));
    assert!(printed.stderr.contains("RUB") && printed.stderr.contains("--to-axes RDF"));
    assert_eq!(scratch.succeeds(&words("b.spz --to-axes rdf --out c.ply")).stderr, "");
    assert_eq!(Scene::open(scratch.path("c.ply")).unwrap().splats()[1].center, Vec3::NEG_Y);
}

#[test]
fn edits_apply_in_a_fixed_order_in_the_inputs_axes() {
    let scratch = scratch();
    let centers = |flags: &str| {
        scratch.succeeds(&words(&format!("a.ply {flags} --out b.ply")));
        let scene = Scene::open(scratch.path("b.ply")).unwrap();
        Vec::from_iter(scene.splats().iter().map(|splat| (splat.center * 1e3).round() / 1e3))
    };
    let moved = "--scale 2 --rotate 90,0,90 --translate -1,0,0";
    assert_eq!(centers(moved), [Vec3::ZERO, vec3(0.0, -2.0, -2.0), vec3(2.0, -2.0, 0.0)]);
    let cropped = format!("--crop -1,-1,-9,9,-9,9 {moved} --to-axes RUB");
    assert_eq!(centers(&cropped), [vec3(0.0, 2.0, 2.0), vec3(2.0, 2.0, 0.0)]);
    assert_eq!(centers("--decimate 1 --min-opacity 0.95"), [vec3(0.5, -0.5, 0.0)]);
    let shown = spots(&picture(&scratch, &words("a.ply --min-opacity 0.95 --size 40x40")));
    assert_eq!(shown.map(|spot| spot.is_some()), [true, true, false]);
}

#[test]
fn a_georeferenced_scene_is_turned_and_scaled_in_doubles() {
    let scratch = scratch();
    let line = "a.ply --translate 5e6,0,0 --rotate 0,0,30 --scale 0.3048 --out b.ply";
    scratch.succeeds(&words(line));
    let scene = Scene::open(scratch.path("b.ply")).unwrap();
    let expected = 5_000_001.0 * 0.3048 * DVec3::new(0.75f64.sqrt(), 0.5, 0.0);
    let found = scene.origin() + scene.splats()[0].center.as_dvec3();
    assert!(found.abs_diff_eq(expected, 1e-6), "{found}");
}

#[test]
fn the_camera_goes_where_it_is_told() {
    let scratch = scratch();
    let look = |flags| spots(&picture(&scratch, &words(&format!("a.ply --size 41x41 {flags}"))));
    // At 90°, half the picture's height is as many units as the distance.
    let ahead = look("--eye 0,0,-2.05 --target 0,0,0 --fov 90");
    assert_eq!(ahead, [Some((30, 20)), Some((20, 10)), Some((20, 20))]);
    let plan = look("--eye 0,-9,0 --target 0,0,0 --orthographic --height 4.1");
    assert_eq!(plan, [Some((30, 20)), Some((20, 20)), Some((20, 10))]);
    let cut = look("--eye 0,-0.5,0 --target 0,0,0 --orthographic --height 4.1 --renderer quads");
    assert_eq!(cut, [plan[0], None, plan[2]]);

    fs::create_dir(scratch.path("model")).unwrap();
    scratch.fails(&words("a.ply --cameras model --out b.png"), &["model", "no cameras.json"]);
    fs::write(scratch.path("model/cameras.txt"), "1 SIMPLE_PINHOLE 41 41 20.5 20.5 20.5").unwrap();
    fs::write(scratch.path("model/images.txt"), "1 1 0 0 0 0 0 2.05 1 a.jpg").unwrap();
    assert_eq!(look("--cameras model"), ahead);
}

#[test]
fn joining_different_antialiasing_warns() {
    let scratch = scratch();
    let mut scene = Scene::open(scratch.path("a.ply")).unwrap();
    scene.set_antialiasing(Antialiasing::On { dilation: 0.1 });
    scene.write_ply(fs::File::create(scratch.path("b.ply")).unwrap()).unwrap();
    for line in ["a.ply b.ply --out c.ply", "b.ply a.ply --out c.spz"] {
        assert!(scratch.succeeds(&words(line)).stderr.contains("differ in antialiasing"));
    }
}

#[test]
fn a_mistake_is_one_line_and_leaves_nothing() {
    let scratch = scratch();
    for (line, expected) in [
        ("a.ply --crop 5,5,5,6,6,6 --out b.spz", ["--crop leaves none", "most lie between"]),
        ("a.ply --scale 1e-6 --out b.spz", ["b.spz", "scale the scene"]),
        ("a.ply --translate 9,0,0 --scale 1e38 --out b.ply", ["--scale", "greatest number"]),
        ("a.ply --eye 1,2,3 --target 1,2,3 --out b.png", ["--eye", "apart"]),
    ] {
        scratch.fails(&words(line), &expected);
    }
    for line in [
        "--translate 1,2",
        "--rotate 0,nan,0",
        "--scale -1",
        "--crop 1,2,3",
        "--min-opacity 50",
        "--decimate 0",
        "--fov 180",
        "--height 2",
        "--eye 0,0,1 --cameras c.json",
        "--eye 0,0,1 --out b.sog",
    ] {
        let flag = line.split(' ').next().unwrap();
        assert!(scratch.exits_with(2, &words(line)).stderr.contains(flag), "{line}");
    }
}

#[data_test]
fn the_habits_of_real_captures_change_nothing() {
    let scratch = Scratch::new();
    let path = |name: &str| data(&format!("splats/awkward/{name}.ply"));
    let look = |name: &str, size| picture(&scratch, &["splats", text(&path(name)), "--size", size]);
    for size in ["40x160", "100x100", "200x50"] {
        let plain = look("plain", size);
        let (width, height) = plain.dimensions();
        let lit = Vec::from_iter(plain.enumerate_pixels().filter(|pixel| pixel.2.0 != [0; 3]));
        let inside = |x, y| (2..width - 2).contains(&x) && (2..height - 2).contains(&y);
        assert!(lit.len() > 300 && lit.iter().all(|&(x, y, _)| inside(x, y)), "{size}");
    }
    let plain = look("plain", "80x60");
    for (name, most) in [
        ("georeferenced", 2),
        ("z-up", 2),
        ("byte-colours", 2),
        ("tiny", 2),
        ("haze", 8),
        ("sky", 60),
    ] {
        let worst = look(name, "80x60").iter().zip(plain.iter()).map(|(a, &b)| a.abs_diff(b)).max();
        assert!(worst <= Some(most), "{name}: {worst:?}");
    }

    let converted = |name: &str, flags: &[&str]| {
        scratch.succeeds(&[&["splats", text(&path(name)), "--out", "b.ply"], flags].concat());
        Scene::open(scratch.path("b.ply")).unwrap()
    };
    let (far, near) = (converted("georeferenced", &[]), converted("plain", &[]));
    let offset = DVec3::new(410_000.0, -120.0, 5_300_000.0);
    for (splat, expected) in far.splats().iter().zip(near.splats()) {
        let center = far.origin() + splat.center.as_dvec3() - offset;
        assert!(center.abs_diff_eq(expected.center.into(), 1e-6));
    }
    assert!(converted("flat", &[]).is_flat());
    assert!((1200..1210).contains(&converted("haze", &["--remove-floaters"]).len()));
    assert_eq!(converted("sky", &["--remove-floaters"]).len(), 1700);
}

#[test]
fn a_streamed_sog_is_written_drawn_under_a_budget_and_read_back() {
    let scratch = scratch();
    let printed = scratch.succeeds(&words("a.ply --out new/city/lod-meta.json"));
    assert_eq!(printed.stdout, "3 splats, SH degree 0\n3 levels of detail\n");
    scratch.succeeds(&words("a.ply a.ply --out new/city/lod-meta.json"));
    scratch.succeeds(&words("new/city --out b.ply"));
    assert_eq!(Scene::open(scratch.path("b.ply")).unwrap().len(), 6);

    let look = |line: &str| {
        picture(&scratch, &words(&format!("{line} --size 40x30 --eye 3,-3,3 --target 0,0,0")))
    };
    let differ =
        |a: &RgbImage, b: &RgbImage| a.iter().zip(b.iter()).any(|(a, b)| a.abs_diff(*b) > 8);
    let (whole, merged) = (look("a.ply a.ply"), look("a.ply --budget 1"));
    assert!(differ(&whole, &merged) && merged.iter().any(|&value| value > 0));
    assert_eq!(look("a.ply a.ply --budget 6"), whole);
    assert!(!differ(&look("new/city/lod-meta.json"), &whole));

    fs::remove_file(scratch.path("new/city/0_0/sh0.webp")).unwrap();
    let printed = scratch.succeeds(&words("new/city --size 40x30 --frames 2 --out turn/"));
    assert_eq!(printed.stderr.matches("sh0.webp").count(), 1, "{}", printed.stderr);
    scratch.fails(&words("new/city --out c.ply"), &["0_0/sh0.webp"]);
    scratch.fails(&words("none.ply --out other/lod-meta.json"), &["none.ply"]);
    scratch.fails(&words("new/city --pool 1000 --out c.png"), &["coarsest level", "pool"]);
}
