//! Each client behind the same orders, so that one test holds all three to the same promises.

mod rust;

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use crate::harness::{Running, project_file, run};

pub(super) enum Language {
    Rust,
    Python,
    /// With the folder that it is compiled into.
    Java(tempfile::TempDir),
}

#[derive(Clone)]
pub(super) struct Setup {
    pub url: String,
    pub token: String,
    pub world: String,
    pub buffer_bytes: u32,
    pub timeout_ms: u64,
    pub ca_file: Option<PathBuf>,
}

pub(super) struct Driver(Box<dyn FnMut(Value) -> Value>);

impl Language {
    pub(super) fn java() -> Self {
        let classes = tempfile::tempdir().unwrap();
        let sources = fs::read_dir(project_file("clients/java/src/main/java/tollgate")).unwrap();
        let mut javac = Command::new("javac");
        javac
            .args(["--release", "17", "-Xlint:all", "-Werror", "-d"])
            .arg(classes.path());
        javac.args(sources.map(|source| source.unwrap().path()));
        run(
            javac.arg(project_file("tests/system/clients/drivers/Driver.java")),
            "",
        )
        .ok();
        Self::Java(classes)
    }

    pub(super) fn start(&self, setup: &Setup) -> Driver {
        let mut command = match self {
            Self::Rust => return Driver(Box::new(rust::start(setup))),
            Self::Python => python(),
            Self::Java(classes) => java(classes.path()),
        };
        let Setup {
            url,
            token,
            world,
            buffer_bytes,
            timeout_ms,
            ca_file,
        } = setup;
        command.args([
            url,
            token,
            world,
            &buffer_bytes.to_string(),
            &timeout_ms.to_string(),
        ]);
        command.args(ca_file);
        let mut child = Running(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let mut answers = BufReader::new(child.0.stdout.take().unwrap()).lines();
        Driver(Box::new(move |order| {
            let running = &mut child;
            running
                .0
                .stdin
                .as_mut()
                .unwrap()
                .write_all(format!("{order}\n").as_bytes())
                .unwrap();
            answers
                .next()
                .expect("the driver ended")
                .unwrap()
                .parse()
                .unwrap()
        }))
    }
}

fn python() -> Command {
    let mut command = Command::new("python3");
    // With no site packages, it can use only the standard library.
    command.args([
        "-B",
        "-S",
        &project_file("tests/system/clients/drivers/driver.py"),
    ]);
    command.env("PYTHONPATH", project_file("clients/python"));
    command
}

fn java(classes: &Path) -> Command {
    let mut command = Command::new("java");
    // A locale whose letters and numbers catch code that forgets to name one.
    command
        .args(["-Duser.language=tr", "-XX:TieredStopAtLevel=1", "-cp"])
        .arg(classes)
        .arg("tollgate.Driver");
    command
}

impl Driver {
    /// `flush`, `close` or `failures`. The last two answer with every failure so far.
    pub(super) fn just(&mut self, verb: &str) -> Value {
        self.order(verb, json!({}))
    }

    pub(super) fn order(&mut self, verb: &str, mut details: Value) -> Value {
        details["do"] = verb.into();
        self.0(details)
    }
}
