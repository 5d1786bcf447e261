//! Drives one page of headless Chromium through its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use base64::Engine;
use serde_json::{Value, json};

/// Only a hang takes this long, even on a software adapter.
const PATIENCE: Duration = Duration::from_secs(600);

const QUIET: &str = "--headless --no-first-run --disable-quic --disable-background-networking \
                     --disable-component-update --disable-sync --remote-debugging-pipe";
const WEBGPU: &str = "--enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader \
                      --use-webgpu-adapter=swiftshader --use-angle=swiftshader --enable-unsafe-swiftshader";

pub(crate) struct Page {
    chromium: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    next_id: u64,
    /// Console errors, uncaught exceptions and WebGPU's own complaints so far.
    pub(crate) errors: Vec<String>,
    _profile: tempfile::TempDir,
}

impl Page {
    /// Serves `folder` and opens its index, with or without WebGPU.
    pub(crate) fn open(folder: &Path, webgpu: bool) -> Self {
        assert!(
            folder.join("index.html").exists(),
            "scripts/test-browser builds {}",
            folder.display()
        );
        let profile = tempfile::tempdir().unwrap();
        // The pipe is descriptors 3 and 4. As root, Chromium starts only without its sandbox.
        let launch = r#"[ "$(id -u)" != 0 ] || set -- "$@" --no-sandbox
                        exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
        let mut chromium = Command::new("sh")
            .args(["-c", launch, "sh"])
            .args(QUIET.split_whitespace())
            .args(if webgpu { WEBGPU } else { "--disable-gpu" }.split_whitespace())
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (sender, messages) = channel();
        let output = BufReader::new(chromium.stdout.take().unwrap());
        std::thread::spawn(move || {
            let mut parsed =
                output.split(0).map_while(|bytes| serde_json::from_slice(&bytes.ok()?).ok());
            parsed.try_for_each(|message| sender.send(message))
        });

        let mut page = Self {
            chromium,
            messages,
            session: None,
            next_id: 0,
            errors: Vec::new(),
            _profile: profile,
        };
        let target = page.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attached = page.call(
            "Target.attachToTarget",
            json!({ "targetId": target["targetId"], "flatten": true }),
        );
        page.session = Some(attached["sessionId"].clone());
        page.call("Runtime.enable", json!({}));
        page.call("Log.enable", json!({}));
        page.resize(900, 600, 1.0);
        page.call("Page.navigate", json!({ "url": browser::serve(folder.to_owned(), 0).unwrap() }));
        page.wait_for("location.protocol == 'http:' && document.readyState == 'complete'");
        page
    }

    pub(crate) fn call(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        let mut request = json!({ "id": self.next_id, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.chromium.stdin.as_mut().unwrap(), "{request}\0")
            .expect("install chromium, or set CHROMIUM");
        loop {
            let message = self.messages.recv_timeout(PATIENCE).unwrap_or_else(|error| {
                panic!(
                    "Chromium did not answer {method} ({error}); errors so far: {:#?}",
                    self.errors
                )
            });
            if message["id"] == self.next_id {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].clone();
            }
            let params = &message["params"];
            let is_error = match message["method"].as_str() {
                Some("Runtime.exceptionThrown") => true,
                Some("Runtime.consoleAPICalled") => params["type"] == "error",
                // WebGPU reports validation errors as warnings from "rendering".
                Some("Log.entryAdded") => {
                    params["entry"]["level"] == "error" || params["entry"]["source"] == "rendering"
                }
                _ => false,
            };
            if is_error {
                self.errors.push(params.to_string());
            }
        }
    }

    /// The value of a JavaScript expression, awaited if it is a promise.
    pub(crate) fn evaluate(&mut self, expression: &str) -> Value {
        let params =
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let result = self.call("Runtime.evaluate", params);
        assert!(result["exceptionDetails"].is_null(), "{result:#}\nerrors: {:#?}", self.errors);
        result["result"]["value"].clone()
    }

    pub(crate) fn wait_for(&mut self, condition: &str) {
        let start = Instant::now();
        while self.evaluate(&format!("Boolean({condition})")) != true {
            let hopeless = start.elapsed() > PATIENCE / 4 || !self.errors.is_empty();
            assert!(!hopeless, "never true: {condition}\nerrors: {:#?}", self.errors);
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    pub(crate) fn resize(&mut self, width: u32, height: u32, scale: f64) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": scale, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// Also saved as `name`, if `RESIDENT_SCREENSHOTS` names a folder.
    pub(crate) fn screenshot(&mut self, name: &str) -> image::RgbImage {
        let shot = self.call("Page.captureScreenshot", json!({}));
        let png = base64::prelude::BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap();
        if let Some(folder) = std::env::var_os("RESIDENT_SCREENSHOTS") {
            std::fs::write(Path::new(&folder).join(format!("{name}.png")), &png).unwrap();
        }
        image::load_from_memory(&png).unwrap().into_rgb8()
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        // Chromium exits, with its helper processes, when its pipe closes.
        drop(self.chromium.stdin.take());
        let _ = self.chromium.wait();
    }
}
