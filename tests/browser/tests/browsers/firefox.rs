//! Drives one page of headless Firefox through Marionette: WebDriver's commands, over a local socket.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::page::{Browser, Mouse, PATIENCE};

const LOG: &str = "output.log";

fn preferences(webgpu: bool) -> String {
    let values = json!({
        // Any free port. Firefox then writes it to a file in the profile.
        "marionette.port": 0,
        // A blank page, and no spare ones: the home page is slow to load, and allows no `eval`.
        "browser.startup.page": 0,
        "browser.newtab.preload": false,
        "dom.ipc.processPrelaunch.enabled": false,
        "dom.webgpu.enabled": webgpu,
        // Software adapters are on that list.
        "gfx.webgpu.ignore-blocklist": true,
        // The page's console goes to the log, and little of the browser's own.
        "devtools.console.stdout.content": true,
        "devtools.console.stdout.chrome": false,
        // The server is reached by its number, so this only stops Firefox from calling home.
        "network.dns.disabled": true,
    });
    let line = |(name, value)| format!("user_pref({name:?}, {value});\n");
    values.as_object().unwrap().iter().map(line).collect()
}

pub(crate) struct Firefox {
    process: Child,
    socket: BufReader<TcpStream>,
    profile: tempfile::TempDir,
}

impl Firefox {
    pub(crate) fn start(webgpu: bool) -> Self {
        let profile = tempfile::tempdir().unwrap();
        std::fs::write(profile.path().join("user.js"), preferences(webgpu)).unwrap();
        let log = File::create(profile.path().join(LOG)).unwrap();
        let mut process = Command::new(std::env::var_os("FIREFOX").unwrap_or("firefox".into()))
            .args(["--headless", "--marionette", "--no-remote", "--profile"])
            .arg(profile.path())
            // It keeps caches there, and will not run in a home that is another user's, as in a container.
            .env("HOME", profile.path())
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn()
            .expect("install Firefox, or set FIREFOX");

        let start = Instant::now();
        let port = loop {
            let text = std::fs::read_to_string(profile.path().join("MarionetteActivePort"));
            if let Some(port) = text.ok().and_then(|text| text.trim().parse::<u16>().ok()) {
                break port;
            }
            if process.try_wait().unwrap().is_some() || start.elapsed() > PATIENCE / 4 {
                let _ = process.kill().and_then(|()| process.wait());
                panic!(
                    "Firefox did not start: {:?}",
                    std::fs::read_to_string(profile.path().join(LOG))
                );
            }
            std::thread::sleep(Duration::from_millis(100));
        };
        let socket = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut firefox = Self { process, socket: BufReader::new(socket), profile };
        firefox.receive().expect("a greeting");
        firefox.call("NewSession", json!({ "timeouts": { "script": PATIENCE.as_secs() * 1000 } }));
        firefox.navigate("about:blank");

        let frame =
            firefox.evaluate("[outerWidth - innerWidth, outerHeight - innerHeight]").unwrap();
        let [width, height]: [u32; 2] = serde_json::from_value(frame).unwrap();
        firefox.call("SetWindowRect", json!({ "width": 900 + width, "height": 600 + height }));
        firefox
    }

    /// A message is its length, a colon, and JSON.
    fn receive(&mut self) -> io::Result<Value> {
        let mut length = Vec::new();
        self.socket.read_until(b':', &mut length)?;
        let length = String::from_utf8_lossy(&length).trim_end_matches(':').parse();
        let mut message = vec![0; length.map_err(io::Error::other)?];
        self.socket.read_exact(&mut message)?;
        Ok(serde_json::from_slice(&message)?)
    }

    /// The answer is `[1, id, error, result]`.
    fn exchange(&mut self, command: &str, params: &Value) -> io::Result<Value> {
        let message = json!([0, 0, command, params]).to_string();
        self.socket.get_mut().write_all(format!("{}:{message}", message.len()).as_bytes())?;
        self.receive()
    }

    fn try_call(&mut self, command: &str, params: Value) -> Result<Value, Value> {
        let mut answer =
            self.exchange(&format!("WebDriver:{command}"), &params).unwrap_or_else(|error| {
                panic!(
                    "Firefox did not answer {command} ({error}); errors so far: {:#?}",
                    self.errors()
                )
            });
        if answer[2].is_null() { Ok(answer[3]["value"].take()) } else { Err(answer[2].take()) }
    }

    fn call(&mut self, command: &str, params: Value) -> Value {
        self.try_call(command, params).unwrap_or_else(|error| panic!("{command}: {error:#}"))
    }
}

impl Browser for Firefox {
    fn navigate(&mut self, address: &str) {
        self.call("Navigate", json!({ "url": address }));
    }

    fn evaluate(&mut self, script: &str) -> Result<Value, Value> {
        let params = json!({ "script": "return window.eval(arguments[0])", "args": [script] });
        self.try_call("ExecuteScript", params)
    }

    fn mouse(&mut self, action: Mouse, at: [f64; 2]) {
        let [x, y] = at.map(f64::round);
        let (device, step) = match action {
            Mouse::Hover | Mouse::Drag => {
                ("pointer", json!({ "type": "pointerMove", "x": x, "y": y }))
            }
            Mouse::Press => ("pointer", json!({ "type": "pointerDown", "button": 0 })),
            Mouse::Release => ("pointer", json!({ "type": "pointerUp", "button": 0 })),
            Mouse::Scroll => {
                ("wheel", json!({ "type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": 120 }))
            }
        };
        self.call(
            "PerformActions",
            json!({ "actions": [{ "type": device, "id": device, "actions": [step] }] }),
        );
    }

    fn screenshot(&mut self) -> Value {
        self.call("TakeScreenshot", json!({ "full": false }))
    }

    fn errors(&self) -> Vec<String> {
        let log = std::fs::read(self.profile.path().join(LOG)).unwrap();
        let is_error = |line: &&str| {
            // What the page logs starts with a quote or a bracket, and what Firefox does with a module's name.
            line.strip_prefix("console.error: ")
                .is_some_and(|text| text.starts_with(['"', '(', '[']))
                || line.starts_with("JavaScript error: http")
                || line.contains("WebGPU error")
        };
        String::from_utf8_lossy(&log).lines().filter(is_error).map(str::to_owned).collect()
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        // Its helper processes end when it does.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
