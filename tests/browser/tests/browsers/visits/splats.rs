//! Looking at splats, cropping them and saving them.

use std::time::{Duration, Instant};

use ::splats::glam::Vec3;
use ::splats::{Format, Levels, Scene, SceneWriter, Splat};

use super::visitor::{Screen, Visitor};
use super::{difference, extent, middle};

/// A red splat on the left, a green one on the right, and a blue one above them.
pub(super) fn three(format: Format) -> Vec<u8> {
    let splats = [(Vec3::NEG_X, Vec3::X), (Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z)];
    let scene = Scene::new(splats.map(|(at, color)| Splat::round(at, 0.12, color)).into());
    let mut bytes = Vec::new();
    SceneWriter::new(format).write(&scene, &mut bytes).unwrap();
    bytes
}

fn is_green([r, g, _]: [f32; 3]) -> bool {
    g > 200.0 && r < 50.0
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn splats_are_orbited_flown_through_cropped_and_saved() {
    let formats = [
        [("SOG", "sog"), ("GLB", "glb"), ("PLY", "ply")],
        [("SPZ", "spz"), ("Compressed PLY", "compressed.ply"), (".splat", "splat")],
    ];
    for (screen, formats) in Screen::BOTH.into_iter().zip(formats) {
        let mut visitor = Visitor::new();
        visitor.write("three.ply", three(Format::Ply));
        visitor.use_screen(screen);
        visitor.go_to("?url=three.ply");
        visitor.wait_for("Visible", "== '3'");
        assert_eq!(visitor.visible_text("[data-reading=Splats]"), "3");
        assert!(visitor.is_chosen("Quads"), "a software adapter is slow with tiles");
        assert_eq!(
            visitor
                .page
                .evaluate("document.querySelector('[aria-label=\"Sort bits\"]').checkVisibility()"),
            false
        );

        visitor.unfold(false);
        let start = visitor.picture("splats");
        let green = middle(extent(&start, is_green).unwrap());
        visitor.taps(green, 2);
        visitor.wait_for("Target", ".split(',')[0] > 0.9");
        let [x, y] = middle(extent(&visitor.picture("splats-focused"), is_green).unwrap());
        let [width, height] = screen.size();
        assert!((x - width / 2.0).hypot(y - height / 2.0) < 8.0, "it is at {x}, {y}");

        // What each gesture moves of the eye and the target.
        let drag: fn(&mut Visitor) = |visitor| visitor.drag([60.0, 300.0], [120.0, 320.0]);
        for (mode, gesture, moves) in [
            ("Orbit", drag, [true, false]),
            ("Orbit", Visitor::zoom_in, [true, screen == Screen::Phone]),
            ("Fly", drag, [false, true]),
            ("Fly", Visitor::zoom_in, [true, true]),
        ] {
            visitor.press(mode);
            let before = ["Eye", "Target"].map(|label| visitor.reading(label));
            gesture(&mut visitor);
            let moved = usize::from(!moves[0]);
            visitor.wait_for(["Eye", "Target"][moved], &format!("!= {:?}", before[moved]));
            visitor.wait_until_still();
            for (label, (before, moves)) in
                ["Eye", "Target"].into_iter().zip(before.into_iter().zip(moves))
            {
                assert!(moves || visitor.reading(label) == before, "{mode} moved the {label}");
            }
        }
        visitor.press("Reset");
        assert_eq!(difference(&start, &visitor.picture("splats-reset")), 0.0);

        visitor.press("Crop to a box");
        visitor.slide("Width to", [0.75, 0.6]);
        visitor.wait_for("Visible", "== '2'");
        assert_eq!(extent(&visitor.picture("splats-cropped"), is_green), None);
        for (button, ending) in formats {
            visitor.press(button);
            let (path, start) =
                (visitor.site.path().join(format!("three-cropped.{ending}")), Instant::now());
            while !path.exists() {
                assert!(
                    start.elapsed() < Duration::from_secs(120),
                    "no {ending} came: {:?}",
                    visitor.page.errors()
                );
                visitor.page.evaluate("new Promise(done => setTimeout(done, 100))");
            }
            let saved = Scene::open(path).unwrap();
            assert!(
                saved.len() == 2 && saved.splats().iter().all(|splat| splat.color.y < 0.1),
                "{ending}"
            );
        }

        visitor.press("Details");
        visitor.press("16");
        if screen == Screen::Phone {
            visitor.press("Tiles");
        }
        let file = visitor.write("again.spz", three(Format::Spz));
        visitor.choose("Open", &[file]);
        visitor.wait_for("File", "== 'again.spz'");
        assert!(visitor.is_chosen("16"), "opening a file changed the settings");
        assert!(extent(&visitor.picture("splats-details"), is_green).is_some());
        visitor.leave();
    }
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn a_streamed_scene_and_a_file_keep_to_the_budget() {
    let ball = |step: u8| Splat::round(Vec3::X * f32::from(step) / 64.0, 0.02, Vec3::ONE);
    let (row, mut visitor) = (Scene::new((0..64).map(ball).collect()), Visitor::new());
    let put = |name: &str, bytes: &[u8]| {
        let path = visitor.site.path().join("row").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, bytes))
    };
    SceneWriter::new(Format::Sog).write_levels(&Levels::new(&row), put).unwrap();
    visitor.use_screen(Screen::Phone);
    visitor.go_to("?url=row/lod-meta.json");
    visitor.wait_for("Visible", "== '64'");
    visitor.press("Fixed");
    visitor.slide("Most splats", [1.0, 0.5]);
    visitor.wait_for("Visible", "< 24");
    visitor.screenshot("budget");

    visitor.use_screen(Screen::Desktop);
    let mut bytes = Vec::new();
    row.write_ply(&mut bytes).unwrap();
    visitor.choose("Open", &[visitor.write("row.ply", bytes)]);
    visitor.wait_for("File", "== 'row.ply'");
    visitor.wait_for("Visible", "> 8 && text < 24");
    visitor.press("Off");
    visitor.wait_for("Visible", "== '64'");
    visitor.leave();
}
