//! Headless Chromium, driven over WebDriver.

use std::{
    fs::{self, File},
    process::Command,
};

use reqwest::Method;
use serde_json::{Value, json};
use tollgate_stack::free_port;

use crate::harness::{Running, Stack, until, until_some};

pub(crate) const ENTER: &str = "\u{e007}";
/// WebDriver's name for an element's id.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";
/// No name resolves, so that neither a page nor Chromium itself can reach beyond the stack.
const FLAGS: [&str; 10] = [
    "--headless=new",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
/// Marks a page that a link or a form is about to replace.
const WATCH_FOR_LEAVING: &str = "['click', 'submit'].forEach(type => addEventListener(type, event => {
    window.isLeaving ||= !event.defaultPrevented && (type === 'submit' || !!event.target.closest('a[href]'));
}))";

pub(crate) struct Browser<'a> {
    stack: &'a Stack,
    http: reqwest::Client,
    /// The address that commands are under.
    session: String,
    _driver: Running,
}

impl<'a> Browser<'a> {
    pub(crate) fn open(stack: &'a Stack) -> Self {
        let folder = stack.folder.path();
        let log = folder.join("chromedriver.log");
        // Given port 0, it takes one that is free for IPv6, and exits if some connection has it for IPv4.
        let port = free_port().unwrap().local_addr().unwrap().port();
        let driver = Command::new("chromedriver")
            .arg(format!("--port={port}"))
            .stdout(File::create(&log).unwrap())
            .spawn();
        let mut driver = Running(driver.expect("chromedriver is missing; tests/tools installs it"));
        until("chromedriver listens", || {
            let has_ended = driver.has_ended();
            let said = fs::read_to_string(&log).unwrap();
            assert!(!has_ended, "chromedriver ended: {said}");
            said.contains("successfully on port")
        });
        let session = format!("http://127.0.0.1:{port}/session");
        let mut browser = Self {
            stack,
            http: reqwest::Client::builder()
                .tls_certs_only([])
                .no_proxy()
                .build()
                .unwrap(),
            session,
            _driver: driver,
        };
        let profile = format!("--user-data-dir={}", folder.join("chromium").display());
        let flags = [&FLAGS[..], &[&profile]].concat();
        let wanted = json!({ "goog:chromeOptions": { "args": flags }, "goog:loggingPrefs": { "browser": "WARNING" } });
        let started = browser.post("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser.resize(1280);
        browser
    }

    /// `address` is a whole one, or a path on the stack.
    pub(crate) fn go(&self, address: &str) {
        let base = if address.starts_with('/') {
            &self.stack.settings["TOLLGATE_URL"]
        } else {
            ""
        };
        self.post("/url", json!({ "url": format!("{base}{address}") }));
    }

    pub(crate) fn resize(&self, width: u32) {
        let screen =
            json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        self.post(
            "/goog/cdp/execute",
            json!({ "cmd": "Emulation.setDeviceMetricsOverride", "params": screen }),
        );
    }

    #[track_caller]
    pub(crate) fn click(&self, selector: &str) {
        self.act(
            &format!("/element/{}/click", self.find(selector)),
            json!({}),
        );
    }

    /// Clicks the first link in the page's content that has these words.
    #[track_caller]
    pub(crate) fn click_link(&self, words: &str) {
        let link = self.find_by("xpath", &format!("//main//a[contains(., '{words}')]"));
        self.act(&format!("/element/{link}/click"), json!({}));
    }

    #[track_caller]
    pub(crate) fn fill(&self, selector: &str, text: &str) {
        let field = self.find(selector);
        self.post(&format!("/element/{field}/clear"), json!({}));
        self.post(&format!("/element/{field}/value"), json!({ "text": text }));
    }

    /// To whatever has the focus.
    pub(crate) fn press(&self, keys: &str) {
        let strokes = keys
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key })));
        self.act(
            "/actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": strokes.collect::<Value>() }] }),
        );
    }

    pub(crate) fn evaluate(&self, expression: &str) -> Value {
        self.post(
            "/execute/sync",
            json!({ "script": format!("return {expression}"), "args": [] }),
        )
    }

    /// The text of each match, once there is one. A `data` element gives its exact value.
    #[track_caller]
    pub(crate) fn texts(&self, selector: &str) -> Vec<String> {
        self.find(selector);
        let each = format!(
            "[...document.querySelectorAll({})].map(node => node.value ?? node.textContent)",
            json!(selector)
        );
        serde_json::from_value(self.evaluate(&each)).unwrap()
    }

    /// Script errors, and all that the content security policy has blocked, since this was last asked.
    pub(crate) fn complaints(&self) -> Value {
        self.post("/se/log", json!({ "type": "browser" }))
    }

    #[track_caller]
    pub(crate) fn find(&self, selector: &str) -> String {
        self.find_by("css selector", selector)
    }

    #[track_caller]
    fn find_by(&self, using: &str, selector: &str) -> String {
        until_some(&format!("the page has {selector}"), || {
            let answer = self.send(
                Method::POST,
                "/element",
                json!({ "using": using, "value": selector }),
            );
            answer.ok()?[ELEMENT].as_str().map(String::from)
        })
    }

    /// Returns once any page that it leads to has loaded. The driver can answer before a form has begun to load one.
    #[track_caller]
    fn act(&self, command: &str, body: Value) {
        self.evaluate(WATCH_FOR_LEAVING);
        self.post(command, body);
        let script = "return !window.isLeaving && document.readyState === 'complete'";
        until("the next page has loaded", || {
            let body = json!({ "script": script, "args": [] });
            self.send(Method::POST, "/execute/sync", body)
                .is_ok_and(|answer| answer == true)
        });
    }

    #[track_caller]
    fn post(&self, command: &str, body: Value) -> Value {
        let answer = self.send(Method::POST, command, body).unwrap();
        assert!(
            answer.get("error").is_none(),
            "{command}: {}",
            answer["message"]
        );
        answer
    }

    fn send(&self, method: Method, command: &str, body: Value) -> reqwest::Result<Value> {
        self.stack.runtime.block_on(async {
            let request = self
                .http
                .request(method, format!("{}{command}", self.session))
                .body(body.to_string());
            let answer = request.send().await?.bytes().await?;
            Ok(serde_json::from_slice::<Value>(&answer).unwrap_or_default()["value"].take())
        })
    }
}

impl Drop for Browser<'_> {
    /// Chromium would outlive its driver.
    fn drop(&mut self) {
        let _ = self.send(Method::DELETE, "", json!({}));
    }
}
