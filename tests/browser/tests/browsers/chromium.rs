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
    /// The address and the session of each worker so far.
    workers: Vec<(String, Value)>,
    /// Those that nobody has taken.
    events: Vec<Value>,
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
            workers: Vec::new(),
            events: Vec::new(),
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
        let metrics =
            json!({ "width": 900, "height": 600, "deviceScaleFactor": 1, "mobile": false });
        page.call("Emulation.setDeviceMetricsOverride", metrics);
        let workers =
            json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true });
        page.call("Target.setAutoAttach", workers);
        page
    }

    /// Returns the request's id.
    fn send(&mut self, session: Option<Value>, method: &str, params: Value) -> u64 {
        self.next_id += 1;
        let mut request = json!({ "id": self.next_id, "method": method, "params": params });
        if let Some(session) = session {
            request["sessionId"] = session;
        }
        write!(self.process.stdin.as_mut().unwrap(), "{request}\0")
            .expect("install chromium, or set CHROMIUM");
        self.next_id
    }

    pub(crate) fn call(&mut self, method: &str, params: Value) -> Value {
        self.call_in(self.session.clone(), method, params)
    }

    fn call_in(&mut self, session: Option<Value>, method: &str, params: Value) -> Value {
        let id = self.send(session, method, params);
        loop {
            let message = self.messages.recv_timeout(PATIENCE).unwrap_or_else(|error| {
                panic!(
                    "Chromium did not answer {method} ({error}); errors so far: {:#?}",
                    self.errors
                )
            });
            if message["id"] == id {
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
            if params["waitingForDebugger"] == true {
                self.start_worker(params);
            }
            if !message["method"].is_null() {
                self.events.push(message);
            }
        }
    }

    fn start_worker(&mut self, attached: &Value) {
        let session = &attached["sessionId"];
        for method in ["Runtime.enable", "Log.enable", "Runtime.runIfWaitingForDebugger"] {
            self.send(Some(session.clone()), method, json!({}));
        }
        self.workers.push((attached["targetInfo"]["url"].to_string(), session.clone()));
    }

    /// As [`Browser::evaluate`], in the latest worker that runs `file`.
    pub(crate) fn evaluate_in_worker(&mut self, file: &str, script: &str) -> Result<Value, Value> {
        let (_, session) =
            self.workers.iter().rfind(|(address, _)| address.contains(file)).unwrap();
        self.evaluate_in(Some(session.clone()), script)
    }

    fn evaluate_in(&mut self, session: Option<Value>, script: &str) -> Result<Value, Value> {
        let params = json!({ "expression": script, "awaitPromise": true, "returnByValue": true });
        let result = self.call_in(session, "Runtime.evaluate", params);
        if result["exceptionDetails"].is_null() {
            Ok(result["result"]["value"].clone())
        } else {
            Err(result)
        }
    }

    /// The parameters of the oldest such event that has come.
    pub(crate) fn take_event(&mut self, method: &str) -> Option<Value> {
        self.evaluate("0").ok()?;
        let index = self.events.iter().position(|event| event["method"] == method)?;
        Some(self.events.remove(index)["params"].take())
    }

    pub(crate) fn live_workers(&mut self) -> usize {
        while let Some(ended) = self.take_event("Target.detachedFromTarget") {
            self.workers.retain(|(_, session)| *session != ended["sessionId"]);
        }
        self.workers.len()
    }
}

impl Browser for Chromium {
    fn navigate(&mut self, address: &str) {
        self.call("Page.navigate", json!({ "url": address }));
    }

    fn evaluate(&mut self, script: &str) -> Result<Value, Value> {
        self.evaluate_in(self.session.clone(), script)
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
        self.call("Page.captureScreenshot", json!({ "optimizeForSpeed": true }))["data"].take()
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
