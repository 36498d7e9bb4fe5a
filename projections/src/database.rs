//! A connection to Postgres that also works through a transaction pooler.
//!
//! A pooler gives each transaction whichever session is free, and the next client gets that session as it was left.
//! So every statement runs in a transaction that brings its own settings, and nothing outlives one: no setting, no
//! lock and no prepared statement.

mod certificate;
mod parameter;
mod server;
mod settings;
mod silence;
mod snapshot;
mod tls;
mod transaction;

use std::{
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use futures_util::future::join3;
use postgres_protocol::escape::escape_literal;
use tokio_postgres::{Client, Row};

pub(crate) use self::{parameter::array_of, transaction::Transaction};
use self::{
    parameter::typed,
    server::{Connection, Server},
    settings::Settings,
};
pub use self::{
    parameter::{Parameter, SqlType},
    snapshot::Snapshot,
};
use crate::error::Error;

/// So that no default of a server, a database or a role changes a result or cuts work short. `pg_dump` does the same.
/// `transaction_timeout` came with Postgres 17.
const SETTINGS: &str = "SET LOCAL search_path = tollgate_store; SET LOCAL TimeZone = 'UTC';
    SET LOCAL DateStyle = 'ISO, MDY'; SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 1;
    SET LOCAL standard_conforming_strings = on; SET LOCAL client_min_messages = warning; SET LOCAL jit = off;
    SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0;
    SELECT set_config('transaction_timeout', '0', true) WHERE current_setting('transaction_timeout', true) <> '0'";
const READ_COMMITTED: &str = "READ COMMITTED";

type OnProblem = Box<dyn Fn(Option<String>) + Send + Sync>;

pub struct Database {
    /// With the session's defaults and the driver's prepared statements, so only for a server with no pooler.
    pub client: Client,
    connection: Connection,
    server: Server,
    /// The `application_name` of each transaction, by which another connection finds it. No other has the same.
    name: String,
    /// What each transaction runs after [`SETTINGS`].
    more_settings: String,
    on_problem: OnProblem,
}

impl Database {
    pub async fn connect(url: &str) -> Result<Self, Error> {
        Self::open(Settings::read(url)?, "client").await
    }

    /// Passes over hosts that are read-only. `job` goes into the name of its transactions.
    pub async fn connect_to_primary(url: &str, job: &str) -> Result<Self, Error> {
        let mut settings = Settings::read(url)?;
        settings.set("target_session_attrs", "read-write");
        Self::open(settings, job).await
    }

    async fn open(settings: Settings, job: &str) -> Result<Self, Error> {
        let (server, client, connection) = Server::find(&settings).await?;
        // Postgres keeps 63 bytes of a name, and changes those that are not ASCII.
        let application = settings.application_name().chars();
        let application = String::from_iter(application.filter(char::is_ascii_graphic).take(30));
        Ok(Self {
            client,
            connection,
            server,
            name: format!(
                "{application} {job} #{:016x}",
                RandomState::new().hash_one(())
            ),
            more_settings: String::new(),
            on_problem: Box::new(drop),
        })
    }

    /// Adds `SET LOCAL` statements to every later transaction.
    pub fn set_in_each_transaction(&mut self, statements: &str) {
        self.more_settings = statements.into();
    }

    /// `report` is told why a statement has no answer yet, and is given `None` when that is over.
    pub(crate) fn on_problem(&mut self, report: impl Fn(Option<String>) + Send + Sync + 'static) {
        self.on_problem = Box::new(report);
    }

    /// Runs one statement in a transaction of its own, in UTC.
    pub async fn query(&self, sql: &str, parameters: &[&dyn Parameter]) -> Result<Vec<Row>, Error> {
        self.query_in_zone("UTC", sql, parameters).await
    }

    pub async fn query_in_zone(
        &self,
        zone: &str,
        sql: &str,
        parameters: &[&dyn Parameter],
    ) -> Result<Vec<Row>, Error> {
        let begin = self.begin(READ_COMMITTED);
        let begin = format!("{begin}; SET LOCAL TimeZone = {}", escape_literal(zone));
        let parameters = typed(parameters);
        // All three are sent at once: it takes one round trip, and a caller that gives up leaves no transaction open.
        let all = join3(
            self.client.batch_execute(&begin),
            self.client.query_typed(sql, &parameters),
            self.client.batch_execute("COMMIT"),
        );
        self.unless_silent(async {
            let (begun, rows, committed) = all.await;
            begun?;
            let rows = rows?;
            committed.map(|()| rows)
        })
        .await
    }

    /// Whether a trivial statement is answered in time.
    pub async fn answers_within(&self, patience: Duration) -> bool {
        let answer = tokio::time::timeout(patience, self.client.batch_execute("SELECT")).await;
        matches!(answer, Ok(Ok(())))
    }

    pub(crate) async fn transaction(&mut self) -> Result<Transaction<'_>, Error> {
        Transaction::begin(self, READ_COMMITTED).await
    }

    /// For a few statements that change nothing.
    pub(crate) async fn reading(&self) -> Result<Transaction<'_>, Error> {
        Transaction::begin(self, "READ COMMITTED, READ ONLY").await
    }

    /// A transaction whose statements all see the same rows.
    pub(crate) async fn snapshot(&mut self) -> Result<Transaction<'_>, Error> {
        Transaction::begin(self, "REPEATABLE READ").await
    }

    /// Returns when the connection has ended.
    pub(crate) async fn lost(&mut self) {
        self.connection.ended().await;
    }

    fn begin(&self, isolation: &str) -> String {
        format!(
            "BEGIN ISOLATION LEVEL {isolation}; {SETTINGS}; SET LOCAL application_name = {}; {}",
            escape_literal(&self.name),
            self.more_settings
        )
    }
}
