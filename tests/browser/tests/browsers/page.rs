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

pub(crate) struct Page(Box<dyn Browser>);

impl Page {
    /// Serves `folder` and opens its index, with or without WebGPU.
    pub(crate) fn open(folder: &Path, webgpu: bool) -> Self {
        assert!(
            folder.join("index.html").exists(),
            "scripts/test-browser builds {}",
            folder.display()
        );
        let mut page = match std::env::var("RESIDENT_BROWSER").as_deref() {
            Ok("chromium") => Self(Box::new(Chromium::start(webgpu))),
            Ok("firefox") => Self(Box::new(Firefox::start(webgpu))),
            _ => panic!("scripts/test-browser sets RESIDENT_BROWSER to chromium or firefox"),
        };
        page.0.navigate(&browser::serve(folder.to_owned(), 0).unwrap());
        page.wait_for("location.protocol == 'http:' && document.readyState == 'complete'");
        page
    }

    pub(crate) fn evaluate(&mut self, script: &str) -> Value {
        let value = self.0.evaluate(script);
        value.unwrap_or_else(|thrown| panic!("{thrown:#}\nerrors: {:#?}", self.errors()))
    }

    pub(crate) fn wait_for(&mut self, condition: &str) {
        let start = Instant::now();
        while self.evaluate(&format!("Boolean({condition})")) != true {
            let hopeless = start.elapsed() > PATIENCE / 4 || !self.errors().is_empty();
            assert!(!hopeless, "never true: {condition}\nerrors: {:#?}", self.errors());
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    pub(crate) fn mouse(&mut self, action: Mouse, at: [f64; 2]) {
        self.0.mouse(action, at);
    }

    /// Also saved as `name`, if `RESIDENT_SCREENSHOTS` names a folder.
    pub(crate) fn screenshot(&mut self, name: &str) -> image::RgbImage {
        let png =
            base64::prelude::BASE64_STANDARD.decode(self.0.screenshot().as_str().unwrap()).unwrap();
        if let Some(folder) = std::env::var_os("RESIDENT_SCREENSHOTS") {
            let browser = std::env::var("RESIDENT_BROWSER").unwrap();
            std::fs::write(Path::new(&folder).join(format!("{name}-{browser}.png")), &png).unwrap();
        }
        image::load_from_memory(&png).unwrap().into_rgb8()
    }

    pub(crate) fn errors(&self) -> Vec<String> {
        self.0.errors()
    }

    pub(crate) fn as_chromium(&mut self) -> Option<&mut Chromium> {
        self.0.as_chromium()
    }
}
