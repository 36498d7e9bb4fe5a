//! Postgres as hosts offer it: behind poolers and proxies, failing over, and with defaults of its own.

mod failover;
mod logins;
mod migrations;
mod pooler;
mod sessions;
mod sizes;
mod statistics;

use std::process::Command;

use crate::harness::{Ran, Running, Stack, history::History, run, until};

const URL: &str = "TOLLGATE_DATABASE_URL";

/// The stack's own Postgres.
struct Server {
    port: u16,
    password: String,
}

/// A second projector, which fills another database than the stack's.
struct Projector {
    _running: Running,
    address: String,
}

impl Server {
    fn of(stack: &Stack) -> Self {
        let config: tokio_postgres::Config = stack.settings[URL].parse().unwrap();
        Self {
            port: config.get_ports()[0],
            password: String::from_utf8(config.get_password().unwrap().into()).unwrap(),
        }
    }

    fn url_at(&self, port: u16, database: &str) -> String {
        format!(
            "postgres://tollgate:{}@127.0.0.1:{port}/{database}",
            self.password
        )
    }

    #[track_caller]
    fn psql(&self, database: &str, sql: &str) -> String {
        psql(&self.url_at(self.port, database), sql)
            .ok()
            .trim()
            .into()
    }

    #[track_caller]
    fn until_caught_up(&self, database: &str) {
        let balances = "SELECT * FROM tollgate.balances ORDER BY 1, 2, 3, 4";
        let expected = self.psql("tollgate", balances);
        until("the other database has the same balances", || {
            psql(&self.url_at(self.port, database), balances)
                .stdout
                .trim()
                == expected
        });
    }
}

impl Projector {
    fn start(stack: &Stack, url: &str) -> Self {
        let (running, address) = stack.serve_listening("projector", &["--database-url", url]);
        Self {
            _running: running,
            address,
        }
    }

    #[track_caller]
    fn until_readiness_says(&self, text: &str) {
        until(text, || {
            get(&format!("{}/readyz", self.address), "").contains(text)
        });
    }
}

fn psql(url: &str, sql: &str) -> Ran {
    run(Command::new("psql").args(["-XAtq", "-c", sql, url]), "")
}

/// The body, and then `status 200` or the like.
fn get(url: &str, token: &str) -> String {
    let mut curl = Command::new("curl");
    curl.args(["-s", "--noproxy", "*", "-w", "status %{http_code}", url]);
    run(
        curl.args(["-H", &format!("Authorization: Bearer {token}")]),
        "",
    )
    .ok()
}

/// Publishes, and waits for the stack's own database. `--wait` would take either projector's word.
fn publish(stack: &Stack, history: &History) {
    stack.publish(&history.text());
    let last = format!("e{}", history.lines.len() - 1);
    let query = format!("SELECT FROM all_events WHERE cause = '{last}'");
    until("SQL has the last event", || !stack.sql(&query).is_empty());
}
