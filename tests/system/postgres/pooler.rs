//! PgBouncer in transaction mode.

use std::{
    fs,
    process::{Command, Stdio},
};

use nix::{sys::signal::Signal, unistd::Uid};
use tempfile::NamedTempFile;

use super::{Projector, Server, get, psql, publish};
use crate::harness::{Running, Stack, history::History, until};

/// Two sessions, given out in turn, so that no transaction can count on the session of the one before.
pub(super) struct Pooler {
    running: Running,
    file: NamedTempFile,
    port: u16,
    pub url: String,
}

impl Pooler {
    pub(super) fn start(server: &Server, database: &str) -> Self {
        let port = tollgate_stack::free_port()
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let file = NamedTempFile::new().unwrap();
        fs::write(&file, configuration(server, port, database)).unwrap();
        let mut command = Command::new("pgbouncer");
        // Debian keeps it where an ordinary user's PATH does not look.
        command.env(
            "PATH",
            format!("{}:/usr/sbin", std::env::var("PATH").unwrap()),
        );
        if Uid::effective().is_root() {
            let nobody = nix::unistd::User::from_name("nobody").unwrap().unwrap();
            nix::unistd::chown(file.path(), Some(nobody.uid), None).unwrap();
            command.args(["-u", "nobody"]);
        }
        let running = Running(
            command
                .arg(file.path())
                .stderr(Stdio::null())
                .spawn()
                .expect("run tests/tools"),
        );
        let url = server.url_at(port, "pooled");
        until("PgBouncer answers", || psql(&url, "SELECT").code == 0);
        Self {
            running,
            file,
            port,
            url,
        }
    }

    /// Its clients stay connected.
    pub(super) fn switch_to(&self, server: &Server, database: &str) {
        fs::write(&self.file, configuration(server, self.port, database)).unwrap();
        self.running.signal(Signal::SIGHUP);
    }
}

fn configuration(server: &Server, port: u16, database: &str) -> String {
    format!(
        "[databases]\npooled = host=127.0.0.1 port={} dbname={database} user=tollgate password={}\n\
         [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n\
         pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n",
        server.port, server.password
    )
}

/// PgBouncer sets `application_name` itself, for each client.
const LEFT_BEHIND: &str = "SELECT array(
    SELECT name FROM pg_settings WHERE source = 'session' AND setting <> reset_val AND name <> 'application_name'
    UNION ALL SELECT statement FROM pg_prepared_statements
    UNION ALL SELECT locktype FROM pg_locks WHERE (pid, locktype) = (pg_backend_pid(), 'advisory')
    UNION ALL SELECT relname FROM pg_class WHERE relnamespace = pg_my_temp_schema())::text";

#[test]
fn everything_works_through_a_transaction_pooler_and_leaves_nothing_in_its_sessions() {
    let stack = Stack::up();
    let server = Server::of(&stack);
    server.psql("tollgate", "CREATE DATABASE other");
    let pooler = Pooler::start(&server, "other");
    let mut history = History::busy(150);
    let action = history.act("p1", "mine.iron_ore");
    let action: serde_json::Value = serde_json::from_str(&action).unwrap();
    let action = action["id"].as_str().unwrap();
    // A second process names its statements as the first did, and needs the lock that the first took.
    for events in [200, 300] {
        let _projector = Projector::start(&stack, &pooler.url);
        history.go_on_to(events);
        publish(&stack, &history);
        server.until_caught_up("other");
    }

    let nats = &stack.settings["TOLLGATE_NATS_URL"];
    let pooled = |arguments: &[&str]| {
        stack.run(
            &[
                arguments,
                &["--nats-url", nats, "--database-url", &pooler.url],
            ]
            .concat(),
        )
    };
    pooled(&["rebuild"]).ok();
    let report = pooled(&["audit", "--json"]).json();
    assert!(
        report["mismatches"] == 0 && report["sql_checked"] == true,
        "{report}"
    );
    for command in [
        &["export", "payouts"][..],
        &["export", "state", "--world", "w"],
        &["explain", "--world", "w", action],
        &["rules", "show", "--world", "w", "--version", "1"],
    ] {
        assert_eq!(pooled(command).ok(), stack.run(command).ok());
    }
    let (_console, address) = stack.serve_listening("console", &["--database-url", &pooler.url]);
    for page in [
        "",
        "/players/p1",
        "/leaderboards",
        "/health",
        &format!("/actions/{action}"),
    ] {
        let answer = get(
            &format!("{address}/console/w{page}"),
            &stack.settings["TOLLGATE_TOKEN"],
        );
        assert!(answer.ends_with("status 200"), "{answer}");
    }

    // The first client keeps its session, so the second gets the other.
    stack.runtime.block_on(async {
        let mut held = Vec::new();
        for _ in 0..2 {
            let (client, connection) = tokio_postgres::connect(&pooler.url, tokio_postgres::NoTls)
                .await
                .unwrap();
            tokio::spawn(connection);
            let messages = client
                .simple_query(&format!("BEGIN; {LEFT_BEHIND}"))
                .await
                .unwrap();
            let found = messages.iter().find_map(|message| match message {
                tokio_postgres::SimpleQueryMessage::Row(row) => row.get(0),
                _ => None,
            });
            assert_eq!(found, Some("{}"));
            held.push(client);
        }
    });
}
