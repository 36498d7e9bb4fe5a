//! Runs the binary under test.

use std::{
    io::Write,
    path::Path,
    process::{Child, Command, Output, Stdio},
};

use nix::{sys::signal::Signal, unistd::Pid};
use serde_json::Value;

use super::signals;

#[derive(Debug)]
pub(crate) struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A process that is stopped when the test ends, however it ends.
pub(crate) struct Running(pub Child);

/// With none of the settings of whoever runs the tests, so that it can reach only the test's own servers.
pub(crate) fn tollgate(arguments: &[&str]) -> Command {
    // So that a long run can use a release build, without the tests being built for release too.
    let binary = std::env::var("TOLLGATE_TEST_BINARY");
    let mut command = Command::new(binary.as_deref().unwrap_or(env!("CARGO_BIN_EXE_tollgate")));
    command
        .args(arguments)
        .current_dir(project_file(""))
        .env("XDG_DATA_HOME", "/nonexistent");
    for setting in ["URL", "TOKEN", "NATS_URL", "DATABASE_URL"] {
        command.env_remove(format!("TOLLGATE_{setting}"));
    }
    command
}

pub(crate) fn project_file(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
        .display()
        .to_string()
}

pub(crate) fn run(command: &mut Command, input: &str) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A command that fails early does not read it all.
        scope.spawn(move || stdin.write_all(input.as_bytes()).is_ok());
        child.wait_with_output().unwrap().into()
    })
}

pub(crate) fn eval(events: &str, flags: &[&str]) -> Vec<Value> {
    json_lines(&run(tollgate(&["eval", "-"]).args(flags), events).ok())
}

pub(crate) fn json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

impl From<Output> for Ran {
    fn from(
        Output {
            status,
            stdout,
            stderr,
        }: Output,
    ) -> Self {
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            code: status.code().unwrap_or(-1),
            stdout,
            stderr,
        }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub(crate) fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    #[track_caller]
    pub(crate) fn assert_fails(&self, code: i32, saying: &str) {
        assert!(
            self.code == code && self.stderr.contains(saying),
            "{self:#?}"
        );
    }
}

impl Running {
    pub(crate) fn signal(&self, signal: Signal) {
        signals::send(Pid::from_raw(self.0.id() as i32), signal).unwrap();
    }

    pub(crate) fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if !self.has_ended() {
            self.signal(Signal::SIGTERM);
            self.signal(Signal::SIGCONT);
            self.0.wait().unwrap();
        }
    }
}
