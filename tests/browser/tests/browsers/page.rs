//! A page in whichever browser `RESIDENT_BROWSER` names.

use std::path::Path;
use std::time::{Duration, Instant};

use base64::Engine;
use serde_json::Value;

use crate::chromium::Chromium;
use crate::firefox::Firefox;

/// Only a hang takes this long, even on a software adapter.
pub(crate) const PATIENCE: Duration = Duration::from_secs(600);

/// JavaScript that makes a browser answer as an older Android phone does.
pub(crate) const ONLY_COMPATIBILITY_MODE: &str =
    "Object.defineProperty(navigator, 'gpu', { value: {
    requestAdapter: async options => options?.featureLevel == 'compatibility' ? {} : null } });";

#[derive(Clone, Copy)]
pub(crate) enum Mouse {
    Hover,
    Press,
    Drag,
    Release,
    /// One notch of the wheel, down.
    Scroll,
}

/// A running browser with one page of 900 by 600 pixels.
pub(crate) trait Browser {
    fn navigate(&mut self, address: &str);
    /// The value of a script's last statement, awaited if it is a promise; or what it threw.
    fn evaluate(&mut self, script: &str) -> Result<Value, Value>;
    fn mouse(&mut self, action: Mouse, at: [f64; 2]);
    /// A PNG file in Base64.
    fn screenshot(&mut self) -> Value;
    /// Console errors, uncaught exceptions and WebGPU's own complaints so far.
    fn errors(&self) -> Vec<String>;
    fn as_chromium(&mut self) -> Option<&mut Chromium> {
        None
    }
}

pub(crate) struct Page {
    browser: Box<dyn Browser>,
    /// Whether waiting goes on in spite of errors.
    pub(crate) expects_errors: bool,
}

impl Page {
    /// Serves `folder` and opens its index, with or without WebGPU.
    pub(crate) fn open(folder: &Path, webgpu: bool) -> Self {
        assert!(
            folder.join("index.html").exists(),
            "scripts/test-browser builds {}",
            folder.display()
        );
        let mut page = Self::blank(webgpu);
        page.go_to(&browser::serve(folder.to_owned(), 0).unwrap());
        page
    }

    pub(crate) fn blank(webgpu: bool) -> Self {
        let browser: Box<dyn Browser> = match std::env::var("RESIDENT_BROWSER").as_deref() {
            Ok("chromium") => Box::new(Chromium::start(webgpu)),
            Ok("firefox") => Box::new(Firefox::start(webgpu)),
            _ => panic!("scripts/test-browser sets RESIDENT_BROWSER to chromium or firefox"),
        };
        Self { browser, expects_errors: false }
    }

    pub(crate) fn go_to(&mut self, address: &str) {
        self.browser.navigate(address);
        self.wait_for("location.protocol == 'http:' && document.readyState == 'complete'");
    }

    pub(crate) fn evaluate(&mut self, script: &str) -> Value {
        let value = self.browser.evaluate(script);
        value.unwrap_or_else(|thrown| panic!("{thrown:#}\nerrors: {:#?}", self.errors()))
    }

    pub(crate) fn wait_for(&mut self, condition: &str) {
        self.wait_until(condition, |page| page.evaluate(&format!("Boolean({condition})")) == true);
    }

    pub(crate) fn wait_until(&mut self, what: &str, mut is_so: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_so(self) {
            if start.elapsed() > PATIENCE / 2 || !(self.expects_errors || self.errors().is_empty())
            {
                let text = self.evaluate("document.body.innerText");
                panic!("never true: {what}\nerrors: {:#?}\nthe page says: {text}", self.errors());
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    pub(crate) fn mouse(&mut self, action: Mouse, at: [f64; 2]) {
        self.browser.mouse(action, at);
    }

    pub(crate) fn capture(&mut self) -> image::RgbImage {
        let png =
            base64::prelude::BASE64_STANDARD.decode(self.browser.screenshot().as_str().unwrap());
        image::load_from_memory(&png.unwrap()).unwrap().into_rgb8()
    }

    /// Also saved as `name`, if `RESIDENT_SCREENSHOTS` names a folder.
    pub(crate) fn screenshot(&mut self, name: &str) -> image::RgbImage {
        let picture = self.capture();
        if let Some(folder) = std::env::var_os("RESIDENT_SCREENSHOTS") {
            let browser = std::env::var("RESIDENT_BROWSER").unwrap();
            picture.save(Path::new(&folder).join(format!("{name}-{browser}.png"))).unwrap();
        }
        picture
    }

    pub(crate) fn errors(&self) -> Vec<String> {
        self.browser.errors()
    }

    pub(crate) fn chromium(&mut self) -> &mut Chromium {
        self.browser.as_chromium().expect("this test is only for Chromium")
    }
}
