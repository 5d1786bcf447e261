//! What a visitor can do to the demo, through the browser's own input events.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use image::RgbImage;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::middle;
use crate::built;
use crate::page::Page;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Screen {
    Desktop,
    Phone,
}

impl Screen {
    pub(super) const BOTH: [Self; 2] = [Self::Desktop, Self::Phone];

    pub(super) fn size(self) -> [f64; 2] {
        self.pixels().map(f64::from)
    }

    fn pixels(self) -> [u32; 2] {
        if self == Self::Phone { [390, 844] } else { [1280, 800] }
    }
}

/// A query that opens a mesh of three triangles, which is far quicker to draw than cloth.
pub(super) const MESH: &str = "?url=kite.obj";

pub(super) struct Visitor {
    pub(super) page: Page,
    pub(super) screen: Screen,
    /// What is served: the demo, and any files that a test adds.
    pub(super) site: TempDir,
    address: String,
}

impl Visitor {
    pub(super) fn new() -> Self {
        let site = tempfile::tempdir().unwrap();
        for file in std::fs::read_dir(built("RESIDENT_DEMO")).unwrap().map(Result::unwrap) {
            std::fs::copy(file.path(), site.path().join(file.file_name())).unwrap();
        }
        std::fs::write(
            site.path().join("kite.obj"),
            "v 0 0 0\nv 2 1 0\nv 2 2 0\nv 1 2 0\nv 0 3 0\nf 1 2 3\nf 1 3 4\nf 1 4 5",
        )
        .unwrap();
        let address = browser::serve(site.path().to_owned(), 0).unwrap();
        let mut page = Page::blank(true);
        page.chromium().call("Page.enable", json!({}));
        page.chromium().call("Page.setInterceptFileChooserDialog", json!({ "enabled": true }));
        page.chromium().call(
            "Page.setDownloadBehavior",
            json!({ "behavior": "allow", "downloadPath": site.path() }),
        );
        Self { page, screen: Screen::Desktop, site, address }
    }

    pub(super) fn go_to(&mut self, query: &str) {
        self.page.go_to(&format!("{}{query}", self.address));
    }

    /// Opens the demo, and waits for its first picture.
    pub(super) fn arrive(screen: Screen, query: &str) -> Self {
        let mut visitor = Self::new();
        visitor.use_screen(screen);
        visitor.go_to(query);
        visitor.wait_for_picture();
        visitor
    }

    pub(super) fn reload(&mut self) {
        let button = self.find("Reload");
        self.tap(middle(button));
        self.wait_for_picture();
    }

    fn wait_for_picture(&mut self) {
        self.page.wait_for("document.getElementById('cover')?.hidden");
    }

    pub(super) fn use_screen(&mut self, screen: Screen) {
        let ([width, height], is_phone) = (screen.pixels(), screen == Screen::Phone);
        let metrics =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone });
        self.page.chromium().call("Emulation.setDeviceMetricsOverride", metrics);
        self.page.chromium().call(
            "Emulation.setTouchEmulationEnabled",
            json!({ "enabled": is_phone, "maxTouchPoints": 2 }),
        );
        self.screen = screen;
    }

    pub(super) fn reading(&mut self, label: &str) -> String {
        self.page.evaluate(&reading(label)).as_str().unwrap_or_default().to_owned()
    }

    /// Waits until a reading passes `test`, a JavaScript suffix such as `!= '0'`.
    pub(super) fn wait_for(&mut self, label: &str, test: &str) {
        self.page.wait_for(&format!("(text => text && text {test})({})", reading(label)));
    }

    /// The left, top, right and bottom of the element that a JavaScript expression gives.
    pub(super) fn place(&mut self, element: &str) -> [f64; 4] {
        let sides =
            format!("(r => [r.left, r.top, r.right, r.bottom])({element}.getBoundingClientRect())");
        serde_json::from_value(self.page.evaluate(&sides)).unwrap()
    }

    /// The text of what `selector` finds, which must be in view.
    pub(super) fn visible_text(&mut self, selector: &str) -> String {
        let element = format!("document.querySelector({selector:?})");
        self.page.wait_for(&format!("{element}?.checkVisibility()"));
        let ([left, top, right, bottom], [width, height]) =
            (self.place(&element), self.screen.size());
        assert!(
            left >= 0.0 && top >= 0.0 && right <= width && bottom <= height,
            "{selector} is cut off"
        );
        self.page.evaluate(&format!("{element}.textContent")).as_str().unwrap().to_owned()
    }

    pub(super) fn unfold(&mut self, wanted: bool) {
        let state = format!("document.getElementById('sheet').checkVisibility() == {wanted}");
        if self.page.evaluate(&state) == false {
            let button = self.place("document.getElementById('fold')");
            self.tap(middle(button));
            self.page.wait_for(&state);
            self.page
                .evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))");
        }
    }

    /// Brings the control with this text or label into view, and returns its place.
    fn find(&mut self, name: &str) -> [f64; 4] {
        let element = format!(
            "[...document.querySelectorAll('button, summary, input')].find(it => (it.ariaLabel ?? it.textContent) == {name:?})"
        );
        self.page.wait_for(&element);
        if self.page.evaluate(&format!("{element}.checkVisibility()")) == false {
            let is_in_sheet =
                self.page.evaluate(&format!("Boolean({element}.closest('#sheet'))")) == true;
            self.unfold(is_in_sheet);
        }
        self.page.evaluate(&format!("{element}.scrollIntoView({{ block: 'nearest' }})"));
        self.place(&element)
    }

    pub(super) fn press(&mut self, name: &str) {
        let at = middle(self.find(name));
        self.page.evaluate("window.clicked = false; addEventListener('click', () => clicked = true, { once: true })");
        self.tap(at);
        self.page.wait_for("clicked");
    }

    pub(super) fn is_chosen(&mut self, name: &str) -> bool {
        let chosen =
            "[...document.querySelectorAll('[aria-pressed=true]')].map(it => it.textContent)";
        self.page.evaluate(chosen).as_array().unwrap().contains(&json!(name))
    }

    /// Drags a slider's thumb between two shares of its track.
    pub(super) fn slide(&mut self, name: &str, shares: [f64; 2]) {
        let [left, top, right, bottom] = self.find(name);
        let [from, to] =
            shares.map(|share| [left + 11.0 + share * (right - left - 22.0), (top + bottom) / 2.0]);
        self.drag(from, to);
    }

    /// `phase` is 0 to press, 1 to move and 2 to let go. The mouse takes only the first of `points`.
    pub(super) fn pointer(&mut self, phase: usize, points: &[[f64; 2]], time: f64) {
        if self.screen == Screen::Phone {
            let fingers: Vec<_> =
                (0..).zip(points).map(|(id, [x, y])| json!({ "id": id, "x": x, "y": y })).collect();
            let (kind, fingers) = (
                ["touchStart", "touchMove", "touchEnd"][phase],
                if phase == 2 { &[] } else { &fingers[..] },
            );
            self.page.chromium().call(
                "Input.dispatchTouchEvent",
                json!({ "type": kind, "touchPoints": fingers, "timestamp": time }),
            );
        } else {
            let (kind, [x, y]) =
                (["mousePressed", "mouseMoved", "mouseReleased"][phase], points[0]);
            let buttons = u8::from(phase < 2);
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "buttons": buttons, "clickCount": 1, "timestamp": time });
            self.page.chromium().call("Input.dispatchMouseEvent", event);
        }
    }

    fn tap(&mut self, at: [f64; 2]) {
        self.taps(at, 1);
    }

    /// Its events carry their own times, so a busy machine does not draw them apart.
    pub(super) fn taps(&mut self, at: [f64; 2], count: u32) {
        let start = now();
        for step in 0..2 * count {
            self.pointer(2 * (step as usize % 2), &[at], start + 0.05 * f64::from(step));
        }
    }

    pub(super) fn hold(&mut self, from: [f64; 2], to: [f64; 2]) {
        self.pointer(0, &[from], now());
        self.pointer(1, &[middle([from[0], from[1], to[0], to[1]])], now());
        self.pointer(1, &[to], now());
    }

    pub(super) fn let_go(&mut self, at: [f64; 2]) {
        // A finger that leaves at speed would start a fling, which swallows the next tap.
        std::thread::sleep(Duration::from_millis(150));
        self.pointer(2, &[at], now());
    }

    pub(super) fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        self.hold(from, to);
        self.let_go(to);
    }

    /// Scrolls, or spreads two fingers.
    pub(super) fn zoom_in(&mut self) {
        let [x, y] = self.screen.size().map(|side| side / 2.0);
        if self.screen == Screen::Desktop {
            self.page.chromium().call(
                "Input.dispatchMouseEvent",
                json!({ "type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": -200 }),
            );
            return;
        }
        for (phase, spread) in [(0, 60.0), (1, 90.0), (2, 90.0)] {
            self.pointer(phase, &[[x - spread, y], [x + spread, y]], now());
        }
    }

    pub(super) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.site.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }

    /// Presses a button that opens the file chooser, and chooses `files` there.
    pub(super) fn choose(&mut self, button: &str, files: &[PathBuf]) {
        self.press(button);
        let mut event = None;
        self.page.wait_until("a file chooser opens", |page| {
            event = page.chromium().take_event("Page.fileChooserOpened");
            event.is_some()
        });
        let node = event.unwrap()["backendNodeId"].take();
        self.page
            .chromium()
            .call("DOM.setFileInputFiles", json!({ "files": files, "backendNodeId": node }));
    }

    pub(super) fn drop_files(&mut self, files: &[PathBuf]) {
        for kind in ["dragEnter", "dragOver", "drop"] {
            let data = json!({ "items": [], "files": files, "dragOperationsMask": 1 });
            self.page.chromium().call(
                "Input.dispatchDragEvent",
                json!({ "type": kind, "x": 200, "y": 400, "data": data }),
            );
        }
    }

    /// Waits for a condition, or a promise of one, in the worker that draws.
    pub(super) fn wait_in_stage(&mut self, condition: &str) {
        let truth = format!("Promise.resolve({condition}).then(Boolean)");
        self.page.wait_until(condition, |page| {
            page.chromium().evaluate_in_worker("stage.js", &truth).unwrap() == true
        });
    }

    pub(super) fn wait_until_still(&mut self) {
        // Whatever the page has sent gets there first.
        let idle = "new Promise(done => setTimeout(done, 100)).then(() => import('./stage.js')).then(it => !it.isDrawing)";
        self.wait_in_stage(idle);
    }

    /// Keeps a screenshot once nothing moves, and returns the picture without the controls.
    pub(super) fn picture(&mut self, name: &str) -> RgbImage {
        self.wait_until_still();
        self.screenshot(name);
        if self.screen == Screen::Phone {
            self.unfold(false);
            self.wait_until_still();
        }
        self.page.evaluate("document.body.style.visibility = 'hidden'; canvas.style.cssText = 'visibility: visible'");
        let picture = self.page.capture();
        self.page.evaluate("document.body.style.visibility = canvas.style.cssText = ''");
        picture
    }

    pub(super) fn screenshot(&mut self, name: &str) {
        if std::env::var_os("RESIDENT_SCREENSHOTS").is_some() {
            self.page.screenshot(&format!("{:?}-{name}", self.screen).to_lowercase());
        }
    }

    pub(super) fn leave(mut self) {
        assert_eq!(
            self.page.evaluate("document.querySelector('.error')?.textContent"),
            Value::Null
        );
        assert_eq!(self.page.errors(), [""; 0]);
    }
}

fn reading(label: &str) -> String {
    format!("document.querySelector('[data-reading={label:?}]')?.textContent")
}

fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64()
}
