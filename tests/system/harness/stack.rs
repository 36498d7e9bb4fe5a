//! `tollgate up` in a temporary folder, and ways to talk to it and to break it.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::PathBuf,
    process::Command,
    time::{Duration, UNIX_EPOCH},
};

use nix::{sys::signal::Signal, unistd::Pid};
use reqwest::Method;
use serde_json::Value;
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tokio_postgres::{Client, Config, NoTls, SimpleQueryMessage};

use super::{PATIENCE, Ran, Running, json_lines, run, signals, tollgate, until, until_some};

pub(crate) struct Stack {
    /// Before the folder, so that it is stopped before that is removed.
    pub up: Option<Running>,
    pub settings: BTreeMap<String, String>,
    pub runtime: Runtime,
    pub folder: TempDir,
}

impl Stack {
    pub(crate) fn up() -> Self {
        let mut stack = Self::down();
        stack.start(&[]);
        stack
    }

    pub(crate) fn down() -> Self {
        wait_out_midnight();
        // reqwest builds no client without one.
        #[allow(deprecated, reason = "it is the one that the binary uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        Self {
            up: None,
            settings: BTreeMap::new(),
            runtime,
            folder: TempDir::new().unwrap(),
        }
    }

    pub(crate) fn data(&self) -> PathBuf {
        self.folder.path().join("the data")
    }

    pub(crate) fn up_arguments(&self) -> [String; 5] {
        [
            "up",
            "--listen",
            "127.0.0.1:0",
            "--data",
            self.data().to_str().unwrap(),
        ]
        .map(String::from)
    }

    pub(crate) fn start(&mut self, flags: &[&str]) {
        self.start_as(tollgate(&[]).args(self.up_arguments()).args(flags));
    }

    pub(crate) fn start_as(&mut self, up: &mut Command) {
        let log = File::create(self.folder.path().join("up.log")).unwrap();
        let mut up = Running(up.stderr(log).spawn().unwrap());
        until("the stack is ready", || {
            assert!(!up.has_ended(), "`up` ended");
            self.log().contains("is ready")
        });
        let env = fs::read_to_string(self.data().join("env")).unwrap();
        let pairs = env.lines().map(|line| line.split_once('=').unwrap());
        self.settings = pairs
            .map(|(key, value)| (key.into(), value.into()))
            .collect();
        self.up = Some(up);
    }

    /// What `up` and its services have said.
    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("up.log")).unwrap_or_default()
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = tollgate(arguments);
        command.envs(&self.settings);
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Ran {
        run(&mut self.command(arguments), "")
    }

    /// The counts, once the results are in SQL.
    #[track_caller]
    pub(crate) fn publish(&self, events: &str) -> Value {
        run(
            &mut self.command(&["publish", "-", "--wait", "--json"]),
            events,
        )
        .json()
    }

    pub(crate) fn serve(&self, service: &str) -> Running {
        Running(self.command(&["serve", service]).spawn().unwrap())
    }

    /// A service with JSON logs, and the URL that those give for it.
    pub(crate) fn serve_listening(&self, service: &str, flags: &[&str]) -> (Running, String) {
        let log = self.folder.path().join(service);
        let mut command = self.command(&["serve", service, "--listen", "127.0.0.1:0"]);
        command
            .args(flags)
            .env("TOLLGATE_LOG_FORMAT", "json")
            .stderr(File::create(&log).unwrap());
        let running = Running(command.spawn().unwrap());
        let url = until_some("it says where it listens", || {
            let said = fs::read_to_string(&log).unwrap();
            let lines = json_lines(&said[..said.rfind('\n').unwrap_or(0)]);
            lines.iter().find_map(|line| {
                Some(
                    line["message"]
                        .as_str()?
                        .strip_prefix("listening on ")?
                        .to_owned(),
                )
            })
        });
        (running, url)
    }

    pub(crate) fn request(
        &self,
        method: Method,
        path: &str,
        token: &str,
        body: &str,
    ) -> (u16, Value) {
        self.runtime.block_on(async {
            let client = reqwest::Client::builder()
                .tls_certs_only([])
                .no_proxy()
                .build()
                .unwrap();
            let request =
                client.request(method, format!("{}{path}", self.settings["TOLLGATE_URL"]));
            let response = request
                .bearer_auth(token)
                .body(body.to_owned())
                .send()
                .await
                .unwrap();
            (
                response.status().as_u16(),
                serde_json::from_slice(&response.bytes().await.unwrap()).unwrap(),
            )
        })
    }

    pub(crate) fn post(&self, events: &str) -> (u16, Value) {
        self.request(
            Method::POST,
            "/v1/events",
            &self.settings["TOLLGATE_TOKEN"],
            events,
        )
    }

    pub(crate) fn try_get(&self, path: &str) -> (u16, Value) {
        self.request(Method::GET, path, &self.settings["TOLLGATE_TOKEN"], "")
    }

    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> Value {
        let (status, body) = self.try_get(path);
        assert_eq!(status, 200, "{body}");
        body
    }

    /// Each row as `psql -At` would print it.
    pub(crate) fn sql(&self, query: &str) -> Vec<String> {
        self.rows(self.database(), query).unwrap()
    }

    /// As [`Self::sql`], for a role whose password is `test`.
    pub(crate) fn sql_as(
        &self,
        role: &str,
        query: &str,
    ) -> Result<Vec<String>, tokio_postgres::Error> {
        let mut config = self.database();
        config.user(role).password("test");
        self.rows(config, query)
    }

    fn rows(&self, config: Config, query: &str) -> Result<Vec<String>, tokio_postgres::Error> {
        self.runtime
            .block_on(async { rows_as_text(&connect(config).await, query).await })
    }

    /// For a query of one JSON column.
    pub(crate) fn sql_json(&self, query: &str) -> Vec<Value> {
        self.sql(query)
            .iter()
            .map(|row| serde_json::from_str(row).unwrap())
            .collect()
    }

    /// Locks a table of the store until what it gives is dropped.
    pub(crate) fn lock(&self, table: &str) -> Client {
        self.runtime.block_on(async {
            let client = connect(self.database()).await;
            client
                .batch_execute(&format!("BEGIN; LOCK tollgate_store.{table}"))
                .await
                .unwrap();
            client
        })
    }

    pub(super) fn database(&self) -> Config {
        self.settings["TOLLGATE_DATABASE_URL"].parse().unwrap()
    }

    pub(crate) fn views(&self) -> Vec<String> {
        self.sql("SELECT viewname FROM pg_views WHERE schemaname = 'tollgate'")
    }

    pub(crate) fn pid(&self, child: &str) -> Option<Pid> {
        let text = fs::read_to_string(self.data().join("pids").join(child)).ok()?;
        Some(Pid::from_raw(text.trim().parse().unwrap()))
    }

    /// `None` while the child is between two lives, as a service is that was started while NATS was away.
    fn try_signal(&self, child: &str, signal: Signal) -> Option<Pid> {
        self.pid(child)
            .filter(|pid| signals::send(*pid, signal).is_ok())
    }

    /// Waits for the child if it is about to be started again.
    #[track_caller]
    pub(crate) fn signal(&self, child: &str, signal: Signal) -> Pid {
        until_some("the child runs", || self.try_signal(child, signal))
    }

    /// Kills a child outright, and returns when `up` has started it again.
    #[track_caller]
    pub(crate) fn crash(&self, child: &str) {
        self.until_replaced(child, self.signal(child, Signal::SIGKILL));
    }

    /// Runs `during` while a child is dead. `up` is frozen meanwhile, so that it cannot start the child again.
    #[track_caller]
    pub(crate) fn without<T>(&self, child: &str, during: impl FnOnce() -> T) -> T {
        let up = self.up.as_ref().unwrap();
        // SIGQUIT is how a whole Postgres stops at once; killing its first process would leave the others.
        let signal = if child == "postgres" {
            Signal::SIGQUIT
        } else {
            Signal::SIGKILL
        };
        let killed = until_some("the child runs", || {
            up.signal(Signal::SIGSTOP);
            let killed = self.try_signal(child, signal);
            if killed.is_none() {
                up.signal(Signal::SIGCONT);
            }
            killed
        });
        let result = during();
        up.signal(Signal::SIGCONT);
        self.until_replaced(child, killed);
        result
    }

    #[track_caller]
    fn until_replaced(&self, child: &str, killed: Pid) {
        until("the child is started again", || {
            self.pid(child).is_some_and(|pid| pid != killed)
        });
    }
}

/// Keys' caps start afresh at midnight UTC by the real clock, so a test of one must not run across it.
fn wait_out_midnight() {
    const DAY_S: u64 = 86_400;
    let left_s = DAY_S - UNIX_EPOCH.elapsed().unwrap().as_secs() % DAY_S;
    if left_s <= PATIENCE.as_secs() {
        std::thread::sleep(Duration::from_secs(left_s));
    }
}

pub(super) async fn rows_as_text(
    client: &Client,
    query: &str,
) -> Result<Vec<String>, tokio_postgres::Error> {
    let messages = client
        .simple_query(&format!("SET search_path = tollgate; {query}"))
        .await?;
    let rows = messages.iter().filter_map(|message| match message {
        SimpleQueryMessage::Row(row) => {
            Some((0..row.len()).map(|column| row.get(column).unwrap_or_default()))
        }
        _ => None,
    });
    Ok(rows
        .map(|columns| columns.collect::<Vec<_>>().join("|"))
        .collect())
}

pub(super) async fn connect(config: Config) -> Client {
    let (client, connection) = config.connect(NoTls).await.unwrap();
    tokio::spawn(connection);
    client
}

impl Drop for Stack {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("`up` said:\n{}", self.log());
            // A frozen `up` cannot say that the broker has ended, or why.
            let broker =
                std::fs::read_to_string(self.data().join("logs/nats.log")).unwrap_or_default();
            let lines = Vec::from_iter(broker.lines());
            eprintln!(
                "NATS's log ends with:\n{}",
                lines[lines.len().saturating_sub(40)..].join("\n")
            );
        }
    }
}
