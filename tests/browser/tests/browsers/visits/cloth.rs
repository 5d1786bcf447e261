//! The cloth's scenes and controls.

use super::visitor::{Screen, Visitor};
use super::{difference, extent, middle};

fn is_blue([r, _, b]: [f32; 3]) -> bool {
    b > r + 70.0
}

fn is_white([r, _, b]: [f32; 3]) -> bool {
    r > 170.0 && (r - b).abs() < 12.0
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn the_curtain_is_framed_and_obeys_a_mouse() {
    play_with_the_curtain(Screen::Desktop);
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn the_curtain_is_framed_and_obeys_fingers() {
    play_with_the_curtain(Screen::Phone);
}

fn play_with_the_curtain(screen: Screen) {
    let (mut visitor, [width, height]) = (Visitor::arrive(screen, ""), screen.size());
    assert_eq!(visitor.place("canvas"), [0.0, 0.0, width, height]);
    assert_eq!(visitor.page.evaluate("sheet.checkVisibility()"), screen == Screen::Desktop);
    assert_eq!(visitor.visible_text("[data-reading=Triangles]"), "5,202");
    assert_eq!(visitor.visible_text("[data-reading='Bytes moved']"), "0");

    visitor.press("Pause");
    visitor.press("CPU");
    visitor.press("Lower Resolution");
    visitor.wait_for("Triangles", "== '2,592'");
    visitor.wait_for("Bytes moved", "== '32,856'");
    let from_cpu = visitor.picture("curtain-controls");
    visitor.press("GPU");
    visitor.wait_for("Bytes moved", "== '0'");
    visitor.unfold(false);
    let start = visitor.picture("curtain");
    assert!(difference(&from_cpu, &start) < 1e-4, "the CPU's normals look different");
    let [left, top, right, bottom] = extent(&start, is_blue).unwrap();
    assert!(
        left > 4.0
            && right < width - 4.0
            && (right - left > 0.6 * width || bottom - top > 0.6 * height)
    );

    let eye = visitor.reading("Eye");
    visitor.press("Play");
    visitor.unfold(false);
    visitor.wait_for("Eye", &format!("== {eye:?}"));
    let cloth = [left + 0.2 * (right - left), top + 0.4 * (bottom - top)];
    let sphere = middle(extent(&start, is_white).unwrap());
    for (from, held) in [(cloth, ".startsWith('vertex')"), (sphere, "== 'the sphere'")] {
        let to = [from[0] - 50.0, from[1] + 40.0];
        visitor.hold(from, to);
        visitor.wait_for("Holding", held);
        visitor.let_go(to);
        visitor.wait_for("Holding", "== 'nothing'");
    }
    assert_eq!(visitor.reading("Eye"), eye);
    visitor.press("Pause");
    assert!(difference(&start, &visitor.picture("curtain-pulled")) > 0.01, "nothing has moved");
    visitor.drag([30.0, 200.0], [90.0, 200.0]);
    visitor.wait_for("Eye", &format!("!= {eye:?}"));
    visitor.press("Reset");
    assert!(difference(&start, &visitor.picture("curtain-reset")) < 1e-3, "not all was reset");

    visitor.slide("Wind", [0.11, 0.8]);
    let [_, far_top, _, far_bottom] = extent(&visitor.picture("curtain-wind"), is_blue).unwrap();
    assert!(far_bottom - far_top < 0.85 * (bottom - top), "the view left no room for the wind");
    visitor.leave();
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn the_character_the_pile_and_opened_garments_move() {
    // One visit serves both screens, since contact is slow to compile.
    let mut visitor = Visitor::arrive(Screen::Phone, "");
    visitor.press("Pause");
    for (scene, triangles) in [("Pile", "1,350"), ("Character", "1,870")] {
        visitor.press(scene);
        visitor.wait_for("Triangles", &format!("== '{triangles}'"));
        let start = visitor.picture(scene);
        visitor.press("Play");
        visitor.wait_in_stage( "new Promise(done => { let left = 4; const submit = GPUQueue.prototype.submit;
            GPUQueue.prototype.submit = function (work) { submit.call(this, work); if (--left == 0) done(true); }; })");
        visitor.press("Pause");
        visitor.unfold(false);
        assert!(difference(&start, &visitor.picture(scene)) > 0.001, "the {scene} stands still");
    }
    visitor.use_screen(Screen::Desktop);
    visitor.unfold(true);
    assert!(
        extent(&visitor.picture("character"), |[r, g, _]| r > 2.5 * g).is_some(),
        "there is no cape"
    );

    visitor.press("Silk");
    for (screen, name) in Screen::BOTH.into_iter().zip(["apron.obj", "bib.obj"]) {
        visitor.use_screen(screen);
        let garment =
            visitor.write(name, "v -.2 .2 .1\nv .2 .2 .1\nv .2 .8 .1\nv -.2 .8 .1\nf 1 2 3 4\n");
        let body = format!("under-{name}");
        let post = visitor.write(
            &body,
            "v -.3 0 0\nv .3 0 0\nv 0 0 -.3\nv 0 1.2 0\nf 1 2 4\nf 2 3 4\nf 3 1 4\nf 1 3 2\n",
        );
        visitor.choose("Body…", &[post]);
        visitor.wait_for("Body", &format!("== '{body}'"));
        visitor.choose("Garments…", &[garment]);
        visitor.wait_for("Garments", &format!("== '{name}'"));
        assert_eq!(visitor.reading("Triangles"), "2");
        assert!(visitor.is_chosen("Silk"), "opening a file changed the fabric");
        assert!(extent(&visitor.picture("dressed"), is_blue).is_some());
    }
    visitor.leave();
}
