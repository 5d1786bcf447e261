//! Drives one page of headless Chromium through its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use crate::page::{Browser, Mouse, PATIENCE};

const QUIET: &str = "--headless --no-first-run --disable-quic --disable-background-networking \
                     --disable-component-update --disable-sync --remote-debugging-pipe";
const WEBGPU: &str = "--enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader \
                      --use-webgpu-adapter=swiftshader --use-angle=swiftshader --enable-unsafe-swiftshader";

pub(crate) struct Chromium {
    process: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    next_id: u64,
    errors: Vec<String>,
    _profile: tempfile::TempDir,
}

impl Chromium {
    pub(crate) fn start(webgpu: bool) -> Self {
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
            process: chromium,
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
        page
    }

    pub(crate) fn call(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        let mut request = json!({ "id": self.next_id, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_mut().unwrap(), "{request}\0")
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
                // A page that asks for an adapter and gets none has done nothing wrong.
                Some("Log.entryAdded") if params["entry"]["text"] == "No available adapters." => {
                    false
                }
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

    pub(crate) fn resize(&mut self, width: u32, height: u32, scale: f64) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": scale, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }
}

impl Browser for Chromium {
    fn navigate(&mut self, address: &str) {
        self.call("Page.navigate", json!({ "url": address }));
    }

    fn evaluate(&mut self, script: &str) -> Result<Value, Value> {
        let params = json!({ "expression": script, "awaitPromise": true, "returnByValue": true });
        let result = self.call("Runtime.evaluate", params);
        if result["exceptionDetails"].is_null() {
            Ok(result["result"]["value"].clone())
        } else {
            Err(result)
        }
    }

    fn mouse(&mut self, action: Mouse, [x, y]: [f64; 2]) {
        let (kind, button, buttons) = match action {
            Mouse::Hover => ("mouseMoved", "none", 0),
            Mouse::Press => ("mousePressed", "left", 1),
            Mouse::Drag => ("mouseMoved", "left", 1),
            Mouse::Release => ("mouseReleased", "left", 0),
            Mouse::Scroll => ("mouseWheel", "none", 0),
        };
        let event = json!({
            "type": kind, "x": x, "y": y, "button": button, "buttons": buttons, "clickCount": 1,
            "deltaX": 0, "deltaY": 120,
        });
        self.call("Input.dispatchMouseEvent", event);
    }

    fn screenshot(&mut self) -> Value {
        self.call("Page.captureScreenshot", json!({}))["data"].take()
    }

    fn errors(&self) -> Vec<String> {
        self.errors.clone()
    }

    fn as_chromium(&mut self) -> Option<&mut Chromium> {
        Some(self)
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // Chromium exits, with its helper processes, when its pipe closes.
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
