//! Headless Chromium, driven over its debugging pipe, so that no port is opened.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use super::{PATIENCE, debian, wait_until};

/// Chromium reads commands on descriptor 3, and answers on 4.
const WITH_PIPE: &str = r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;
const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--no-first-run",
    // Left to itself, it calls its maker's servers.
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];

pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    /// That of the one tab.
    session: Value,
    last_id: u64,
    has_touch: bool,
    /// Each message on the console, each exception, and each request but for the page itself.
    pub complaints: Vec<String>,
    _profile: tempfile::TempDir,
}

impl Browser {
    /// `None` if the test is skipped.
    pub fn start() -> Option<Self> {
        let (program, profile) = (debian("chromium")?, tempfile::tempdir().unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", WITH_PIPE, "sh"]).arg(program).args(FLAGS);
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        // SAFETY: the call takes nothing and cannot fail.
        if unsafe { libc::geteuid() } == 0 {
            // It refuses to start as root with its sandbox.
            command.arg("--no-sandbox");
        }
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, messages)) = (process.stdout.take().unwrap(), channel());
        std::thread::spawn(move || {
            let mut texts = BufReader::new(output).split(0).map_while(Result::ok);
            texts.try_for_each(|text| sender.send(serde_json::from_slice(&text).unwrap()))
        });
        let (session, complaints) = (Value::Null, Vec::new());
        let mut browser = Self {
            process,
            messages,
            session,
            last_id: 0,
            has_touch: false,
            complaints,
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = browser.call("Target.attachToTarget", attach)["sessionId"].take();
        for domain in ["Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        Some(browser)
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut call = json!({"id": self.last_id, "method": method, "params": params});
        if !self.session.is_null() {
            call["sessionId"] = self.session.clone();
        }
        self.process.stdin.as_ref().unwrap().write_all(format!("{call}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.messages.recv_timeout(PATIENCE).expect("Chromium answers");
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{call}: {message}");
                return message["result"].take();
            }
            let event = &message["params"];
            let is_complaint = match message["method"].as_str().unwrap_or_default() {
                "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded" => true,
                "Network.requestWillBeSent" => {
                    let url = event["request"]["url"].as_str().unwrap_or_default();
                    !url.starts_with("data:") && event["type"] != "Document"
                }
                _ => false,
            };
            self.complaints.extend(is_complaint.then(|| event.to_string()));
        }
    }

    /// A narrow screen is a phone's, and is touched.
    pub fn set_screen(&mut self, width: u32, theme: &str) {
        self.has_touch = width < 600;
        let screen = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": self.has_touch});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.call("Emulation.setTouchEmulationEnabled", json!({"enabled": self.has_touch}));
        let scheme = json!({"name": "prefers-color-scheme", "value": theme});
        self.call("Emulation.setEmulatedMedia", json!({"features": [scheme]}));
    }

    /// Loads the file anew, with `place` after its name.
    pub fn open(&mut self, file: &Path, place: &str) {
        for url in ["about:blank".to_owned(), format!("file://{}{place}", file.display())] {
            self.call("Page.navigate", json!({"url": url}));
            let scheme = &url[..url.find(':').unwrap()];
            self.await_true(&format!(
                "location.protocol == '{scheme}:' && document.readyState == 'complete'"
            ));
        }
    }

    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let call = json!({"expression": expression, "returnByValue": true});
        let mut answer = self.call("Runtime.evaluate", call);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    #[track_caller]
    pub fn await_true(&mut self, expression: &str) {
        wait_until(|| self.evaluate(expression) == true);
    }

    /// What a reader sees of the first element that matches, once that is visible.
    #[track_caller]
    pub fn text(&mut self, selector: &str) -> String {
        let found = self.await_visible(selector);
        // A row of a long list has no text until a frame has laid it out.
        self.await_true(&format!("{found}.innerText != '' || {found}.textContent.trim() == ''"));
        self.evaluate(&format!("{found}.innerText")).as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn await_visible(&mut self, selector: &str) -> String {
        let found = format!("document.querySelector({})", json!(selector));
        self.await_true(&format!("{found}?.checkVisibility()"));
        found
    }

    /// Clicks or taps an element, near its left edge.
    #[track_caller]
    pub fn press(&mut self, selector: &str) {
        self.drag(selector, [0.1, 0.1]);
    }

    /// With a finger or the mouse, between two shares of an element's width.
    #[track_caller]
    pub fn drag(&mut self, selector: &str, shares: [f64; 2]) {
        let found = self.await_visible(selector);
        self.evaluate(&format!("{found}.scrollIntoView({{block: 'center', inline: 'center'}})"));
        let frame = self.evaluate(&format!("{found}.getClientRects()[0].toJSON()"));
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|it| frame[it].as_f64().unwrap());
        let [from, to] = shares.map(|share| json!({"x": x + share * width, "y": y + height / 2.0}));
        if self.has_touch {
            for (kind, points) in [("Start", vec![from]), ("Move", vec![to]), ("End", vec![])] {
                let touch = json!({"type": format!("touch{kind}"), "touchPoints": points});
                self.call("Input.dispatchTouchEvent", touch);
            }
        } else {
            for (kind, at) in [("mousePressed", from), ("mouseReleased", to)] {
                let click = json!({"type": kind, "x": at["x"], "y": at["y"], "button": "left", "clickCount": 1});
                self.call("Input.dispatchMouseEvent", click);
            }
        }
    }

    pub fn type_key(&mut self, key: &str) {
        // The browser itself goes by the code, and only Escape is left to it.
        let code = if key == "Escape" { 27 } else { 0 };
        for kind in ["rawKeyDown", "keyUp"] {
            let event = json!({"type": kind, "key": key, "windowsVirtualKeyCode": code});
            self.call("Input.dispatchKeyEvent", event);
        }
    }
}

impl Drop for Browser {
    /// It ends when its pipe does.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        _ = self.process.wait();
    }
}
