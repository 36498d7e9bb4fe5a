//! Containers and networks that are removed when a test ends, and what testcontainers leaves to the `docker` command.

use std::{
    io::Write,
    process::{Child, Command, Output, Stdio},
    sync::atomic::{AtomicU32, Ordering},
    thread,
    time::{Duration, Instant},
};

use testcontainers::{ContainerRequest, GenericImage, ImageExt, runners::SyncRunner};

/// Its value is this process's id. `tests/deploy/sweep` removes what a process that has ended left behind.
const LABEL: &str = "tollgate.test";
/// Far more than anything needs, so that a slow machine does not fail and a hang still does.
pub(crate) const PATIENCE: Duration = Duration::from_secs(180);
const LOG_LINES_SHOWN: &str = "40";

/// Private: nothing in it can be reached from outside, or reach out.
pub(crate) struct Network {
    pub name: String,
    /// A container in it is known as `PREFIX-NUMBER`.
    pub prefix: &'static str,
}

pub(crate) struct Container {
    pub name: String,
    inner: testcontainers::Container<GenericImage>,
}

/// The image that the environment variable `setting` names, or else the one that the Compose files default to.
pub(crate) fn image(setting: &str, default: &str) -> GenericImage {
    let named = std::env::var(setting)
        .ok()
        .filter(|named| !named.is_empty())
        .unwrap_or(default.into());
    let (name, tag) = named
        .rsplit_once(':')
        .filter(|(_, tag)| !tag.contains('/'))
        .unwrap_or((&named, "latest"));
    GenericImage::new(name, tag)
}

/// Waits for `attempt` to succeed. Its error says what is still amiss.
#[track_caller]
pub(crate) fn until<T>(what: &str, mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let started = Instant::now();
    loop {
        match attempt() {
            Ok(found) => {
                eprintln!("{:5.1} s until {what}", started.elapsed().as_secs_f32());
                return found;
            }
            Err(amiss) => assert!(
                started.elapsed() < PATIENCE,
                "gave up waiting until {what}: {amiss}"
            ),
        }
        thread::sleep(Duration::from_millis(500));
    }
}

/// Containers are slow to start, and most of that is waiting.
pub(crate) fn at_once<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    thread::scope(|scope| {
        let threads: Vec<_> = items
            .into_iter()
            .map(|item| scope.spawn(|| work(item)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

/// What a command printed, or if it failed, all that it said.
pub(crate) fn printed(
    Output {
        status,
        stdout,
        stderr,
    }: Output,
) -> Result<String, String> {
    let [stdout, stderr] =
        [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if status.success() {
        Ok(stdout)
    } else {
        Err(format!("{status}\n{stdout}{stderr}"))
    }
}

fn docker(arguments: &[&str]) -> Result<String, String> {
    printed(
        Command::new("docker")
            .args(arguments)
            .output()
            .expect("cannot run docker"),
    )
}

impl Network {
    pub(crate) fn create(prefix: &'static str) -> Self {
        static CREATED: AtomicU32 = AtomicU32::new(0);
        let process = std::process::id();
        let number = CREATED.fetch_add(1, Ordering::Relaxed);
        let name = format!("tollgate-test-{process}-{number}");
        docker(&[
            "network",
            "create",
            "--internal",
            "--label",
            &format!("{LABEL}={process}"),
            &name,
        ])
        .unwrap();
        Self { name, prefix }
    }

    pub(crate) fn connect(&self, container: &Container, alias: &str) {
        docker(&[
            "network",
            "connect",
            "--alias",
            alias,
            &self.name,
            container.inner.id(),
        ])
        .unwrap();
    }

    pub(crate) fn disconnect(&self, container: &Container) {
        docker(&["network", "disconnect", &self.name, container.inner.id()]).unwrap();
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        // If this fails, the sweep has it.
        let _ = docker(&["network", "rm", &self.name]);
    }
}

impl Container {
    pub(crate) fn run(name: impl Into<String>, request: ContainerRequest<GenericImage>) -> Self {
        let request = request
            .with_label(LABEL, std::process::id().to_string())
            .with_startup_timeout(PATIENCE);
        // Docker passes the name of a container that is away on to the machine's resolver. From a private network
        // that takes 10 s to fail, so it is sent to the container's own loopback, which refuses at once.
        let request = request.with_host_config_modifier(|host| {
            host.dns = Some(vec!["127.0.0.1".into()]);
            host.dns_options = Some(vec!["timeout:1".into(), "attempts:1".into()]);
        });
        Self {
            name: name.into(),
            inner: request.start().unwrap(),
        }
    }

    /// Starts a command in the container, with a pipe to each of its streams.
    pub(crate) fn spawn(&self, command: &[&str]) -> Child {
        let mut docker = Command::new("docker");
        docker
            .args(["exec", "--interactive", self.inner.id()])
            .args(command);
        docker
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    pub(crate) fn exec(&self, command: &[&str], input: &str) -> Result<String, String> {
        let mut child = self.spawn(command);
        let mut stdin = child.stdin.take().unwrap();
        thread::scope(|scope| {
            // A command that fails early does not read it all.
            scope.spawn(move || stdin.write_all(input.as_bytes()).is_ok());
            printed(child.wait_with_output().unwrap())
        })
    }

    /// With SIGKILL.
    pub(crate) fn kill(&self) {
        docker(&["kill", self.inner.id()]).unwrap();
        self.until_ended();
    }

    /// With SIGTERM. Gives the exit code.
    pub(crate) fn stop(&self) -> i64 {
        self.inner.stop_with_timeout(Some(60)).unwrap();
        self.until_ended()
    }

    pub(crate) fn start(&self) {
        self.inner.start().unwrap();
    }

    /// `None` while it runs.
    pub(crate) fn exit_code(&self) -> Option<i64> {
        self.inner.exit_code().unwrap()
    }

    fn until_ended(&self) -> i64 {
        until(&format!("{} has ended", self.name), || {
            self.exit_code().ok_or("it still runs".into())
        })
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        if thread::panicking()
            && let Ok(log) = Command::new("docker")
                .args(["logs", "--tail", LOG_LINES_SHOWN, self.inner.id()])
                .output()
        {
            let said = [log.stdout, log.stderr].concat();
            eprintln!(
                "--- {} said:\n{}",
                self.name,
                String::from_utf8_lossy(&said)
            );
        }
    }
}
