//! The demo, driven with the mouse, touch and dropped files.

use std::time::Duration;

use image::RgbImage;
use serde_json::{Value, json};

use crate::built;
use crate::chromium::Chromium;
use crate::page::{Mouse, ONLY_COMPATIBILITY_MODE, Page};

const PANEL: &str = "JSON.parse(document.getElementById('readings').dataset.panel ?? '{}')";
/// A point in the picture, to the right of the panel.
const PICTURE: [f64; 2] = [840.0, 60.0];

struct Demo(Page);

impl Demo {
    fn open() -> Self {
        let mut demo = Self(Page::open(&built("RESIDENT_DEMO"), true));
        demo.wait_for("Triangles", "");
        demo
    }

    fn reading(&mut self, label: &str) -> Value {
        self.0.evaluate(&format!("{PANEL}.readings[{label:?}]"))
    }

    /// Waits until a reading is there and passes `test`, a JavaScript suffix such as `!= '0'`.
    fn wait_for(&mut self, label: &str, test: &str) {
        self.0.wait_for(&format!(
            "(reading => reading && reading {test})({PANEL}.readings?.[{label:?}])"
        ));
    }

    /// egui sees a press and its release as a click only if each falls in a frame of its own.
    fn settle(&mut self) {
        self.0.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))",
        );
    }

    /// The point `across` the width of a control.
    fn place(&mut self, control: &str, across: f64) -> [f64; 2] {
        let rect = format!("{PANEL}.controls[{control:?}]");
        self.0.wait_for(&rect);
        let [left, top, right, bottom]: [f64; 4] =
            serde_json::from_value(self.0.evaluate(&rect)).unwrap();
        [left + across * (right - left), (top + bottom) / 2.0]
    }

    fn click(&mut self, control: &str) {
        let at = self.place(control, 0.5);
        self.0.mouse(Mouse::Hover, at);
        self.settle();
        self.0.mouse(Mouse::Press, at);
        self.0.mouse(Mouse::Release, at);
        self.settle();
    }

    fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        let halfway = [0, 1].map(|axis| (from[axis] + to[axis]) / 2.0);
        let steps = [
            (Mouse::Hover, from),
            (Mouse::Press, from),
            (Mouse::Drag, halfway),
            (Mouse::Drag, to),
            (Mouse::Release, to),
        ];
        for (action, at) in steps {
            self.0.mouse(action, at);
            self.settle();
        }
    }

    fn slide(&mut self, slider: &str, to: f64) {
        let (from, to) = (self.place(slider, 0.5), self.place(slider, to));
        self.drag(from, to);
    }

    fn drop_file(&mut self, name: &str, bytes: &[u8]) {
        self.0.evaluate(&format!(
            "{{ const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([new Uint8Array({bytes:?})], {name:?}));
                document.getElementById('canvas').dispatchEvent(new DragEvent('drop', {{ dataTransfer }})); }}"
        ));
    }

    /// The picture without the panel.
    fn picture(&mut self, name: &str) -> RgbImage {
        self.settle();
        let whole = self.0.screenshot(name);
        let left = whole.width() / 3;
        image::imageops::crop_imm(&whole, left, 0, whole.width() - left, whole.height()).to_image()
    }

    fn phone(&mut self) -> &mut Chromium {
        self.0.as_chromium().expect("only Chromium can play a phone")
    }

    fn finish(mut self) {
        self.settle();
        assert_eq!(self.0.errors(), [""; 0]);
    }
}

/// The share of pixels that clearly differ.
fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    let differs =
        |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| (0..3).any(|c| a[c].abs_diff(b[c]) > 8);
    a.pixels().zip(b.pixels()).filter(differs).count() as f64 / a.pixels().len() as f64
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn the_cloth_moves_and_its_controls_work() {
    let mut demo = Demo::open();
    let triangles = demo.reading("Triangles");
    demo.slide("Resolution", 0.03);
    demo.wait_for("Triangles", &format!("!= {triangles}"));

    let before = demo.picture("cloth-before");
    (0..10).for_each(|_| demo.settle());
    assert!(difference(&before, &demo.picture("cloth")) > 0.002, "the cloth stands still");

    assert_eq!(demo.reading("Bytes moved"), "0");
    demo.click("CPU");
    demo.wait_for("Bytes moved", "!= '0'");
    demo.click("GPU");
    demo.wait_for("Bytes moved", "== '0'");

    demo.click("Self-collision");
    demo.click("Pause");
    let paused = demo.picture("cloth-paused");
    assert_eq!(difference(&paused, &demo.picture("cloth-paused")), 0.0);
    assert_eq!(demo.reading("Error"), Value::Null);
    demo.finish();
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn dropped_files_open_and_bad_ones_change_nothing() {
    let mut demo = Demo::open();
    // One opaque green .splat record: centre, scale, colour and opacity, rotation.
    let floats = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0].map(f32::to_le_bytes);
    let splat = [floats.as_flattened(), &[0, 255, 0, 255, 255, 128, 128, 128]].concat();
    demo.0.evaluate(
        "{ const readings = document.getElementById('readings');
           const note = () => window.sawProgress ||= readings.textContent.includes('Loading: green');
           new MutationObserver(note).observe(readings, { childList: true }); }",
    );
    demo.drop_file("green.splat", &splat);
    demo.wait_for("Visible", "== '1'");
    assert_eq!(demo.0.evaluate("window.sawProgress"), true);
    for renderer in ["Tiles", "Quads"] {
        demo.click(renderer);
        let picture = demo.picture("dropped-splat");
        let green = picture.pixels().filter(|pixel| pixel[1] > 200 && pixel[0] < 50).count();
        assert!(green > 100, "{renderer} drew {green} green pixels");
    }

    let before = demo.picture("dropped-splat");
    demo.drop_file("<b>broken.ply", b"ply\nformat binary_little_endian 1.0\nelement vertex 9");
    demo.wait_for("Error", ".includes('<b>broken.ply')");
    assert_eq!(difference(&before, &demo.picture("bad-file")), 0.0);

    demo.drop_file("square.obj", b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    demo.wait_for("Triangles", "== '2'");
    assert_eq!(demo.reading("Error"), Value::Null);
    demo.finish();
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn the_camera_follows_mouse_and_touch_at_any_size() {
    let mut demo = Demo::open();
    demo.click("Normals");
    demo.wait_for("Triangles", "== '20'");
    let mut last = demo.picture("normals");
    let mut assert_moved = |demo: &mut Demo, name| {
        // Scrolling is smoothed over a few frames.
        std::thread::sleep(Duration::from_millis(300));
        let now = demo.picture(name);
        assert!(difference(&last, &now) > 0.01, "{name} did not move the camera");
        last = now;
    };

    demo.drag(PICTURE, [760.0, 90.0]);
    assert_moved(&mut demo, "orbit");
    demo.0.mouse(Mouse::Scroll, PICTURE);
    assert_moved(&mut demo, "zoom");

    // Only Chromium can play a phone.
    if demo.0.as_chromium().is_none() {
        return demo.finish();
    }
    demo.phone().call(
        "Emulation.setTouchEmulationEnabled",
        json!({ "enabled": true, "maxTouchPoints": 2 }),
    );
    for (kind, spread) in
        [("touchStart", 40), ("touchMove", 45), ("touchMove", 55), ("touchMove", 70)]
    {
        let fingers =
            [-spread, spread].map(|x| json!({ "id": i32::from(x > 0), "x": 600 + x, "y": 300 }));
        demo.phone()
            .call("Input.dispatchTouchEvent", json!({ "type": kind, "touchPoints": fingers }));
        demo.settle();
    }
    demo.phone().call("Input.dispatchTouchEvent", json!({ "type": "touchEnd", "touchPoints": [] }));
    assert_moved(&mut demo, "pinch");

    for (width, height, scale) in [(1, 1, 1.0), (391, 701, 2.0)] {
        demo.phone().resize(width, height, scale);
        demo.settle();
    }
    assert_eq!(demo.picture("phone").height(), 1402);
    assert_eq!(demo.reading("Error"), Value::Null);
    demo.finish();
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn a_browser_without_webgpu_is_told_so() {
    let mut page = Page::open(&built("RESIDENT_DEMO"), false);
    page.wait_for("document.getElementById('notice').textContent.includes('needs WebGPU')");
}

#[test]
#[ignore = "run by scripts/test-browser"]
fn a_device_with_only_compatibility_mode_is_told_so() {
    let mut page = Page::open(&built("RESIDENT_DEMO"), false);
    let prelude = json!(format!("<script>{ONLY_COMPATIBILITY_MODE}</script>"));
    page.evaluate(&format!(
        "fetch('/').then(response => response.text()).then(html => {{
            document.body.appendChild(document.createElement('iframe')).srcdoc = {prelude} + html;
        }})"
    ));
    page.wait_for(
        "frames[0].document.getElementById('notice')?.textContent.includes('compatibility mode')",
    );
}
