//! Read-only connections to the projections.

use std::time::Duration;

use deadpool::managed::{self, Metrics, Object, PoolError, RecycleError, RecycleResult};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use tokio_postgres::error::SqlState;
use tollgate_events::{Amount, Timestamp};
use tollgate_projections::{Database, Error, Parameter, Snapshot};

use crate::error::PageError;

const MAX_CONNECTIONS: usize = 8;
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(10);
const PING_TIMEOUT: Duration = Duration::from_secs(1);
const SETTINGS: &str = "SET LOCAL transaction_read_only = on; SET LOCAL statement_timeout = '10s'";

pub(crate) type SqlParams<'a> = [&'a dyn Parameter];

#[derive(Clone)]
pub(crate) struct Pool(managed::Pool<Connector>);

/// One connection, which goes back to the pool when it is dropped.
pub(crate) struct DbConnection {
    database: Object<Connector>,
    /// As Postgres names it.
    zone: String,
}

struct Connector {
    url: String,
}

impl Pool {
    pub(crate) fn new(url: String) -> Self {
        let pool = managed::Pool::builder(Connector { url })
            .max_size(MAX_CONNECTIONS)
            .build();
        Self(pool.expect("only a pool with timeouts can fail to be built"))
    }

    pub(crate) async fn acquire(&self) -> Result<DbConnection, PageError> {
        match tokio::time::timeout(CONNECTION_TIMEOUT, self.0.get()).await {
            Ok(Ok(database)) => Ok(DbConnection {
                database,
                zone: "UTC".into(),
            }),
            Ok(Err(PoolError::Backend(error))) => Err(error.into()),
            _ => Err(PageError::unavailable(
                "every connection to Postgres is busy; try again",
            )),
        }
    }
}

impl DbConnection {
    /// Its queries are in UTC.
    pub(crate) fn database(&self) -> &Database {
        &self.database
    }

    pub(crate) fn set_zone(&mut self, zone: &str) {
        self.zone = zone.into();
    }

    /// For more rows than memory should hold.
    pub(crate) async fn snapshot(&self) -> Result<Snapshot<'_>, PageError> {
        Ok(self.database.read_snapshot(&self.zone).await?)
    }

    /// Rows come as JSON, where a `numeric` keeps its digits and a time is in the zone that was set.
    pub(crate) async fn rows<T: DeserializeOwned>(
        &self,
        sql: &str,
        parameters: &SqlParams<'_>,
    ) -> Result<Vec<T>, PageError> {
        let query =
            format!("SELECT coalesce(json_agg(each_row), '[]')::text FROM ({sql}\n) AS each_row");
        let found = self
            .database
            .query_in_zone(&self.zone, &query, parameters)
            .await;
        let found = found.map_err(|error| match error.code() {
            Some(&SqlState::UNDEFINED_TABLE) => {
                Error::Unusable("no projector of this version has run on the database yet".into())
            }
            _ => error,
        })?;
        let unreadable =
            |fault| Error::Unusable(format!("a projected row cannot be read: {fault}"));
        Ok(serde_json::from_str(found[0].try_get(0).map_err(Error::from)?).map_err(unreadable)?)
    }

    pub(crate) async fn row<T: DeserializeOwned>(
        &self,
        sql: &str,
        parameters: &SqlParams<'_>,
    ) -> Result<Option<T>, PageError> {
        Ok(self.rows(sql, parameters).await?.into_iter().next())
    }
}

/// Reads `extract(epoch FROM ..)`. Long ago most zones had seconds in their offsets, which RFC 3339
/// cannot say.
pub(crate) fn epoch<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
    Amount::deserialize(deserializer)
        .map(|seconds| Timestamp::from_micros(seconds.millionths() as i64))
}

impl managed::Manager for Connector {
    type Type = Database;
    type Error = Error;

    async fn create(&self) -> Result<Database, Error> {
        let mut database = Database::connect(&self.url).await?;
        database.set_in_each_transaction(SETTINGS);
        Ok(database)
    }

    async fn recycle(&self, database: &mut Database, _: &Metrics) -> RecycleResult<Error> {
        let is_alive = database.answers_within(PING_TIMEOUT).await;
        is_alive
            .then_some(())
            .ok_or(RecycleError::message("the connection is dead"))
    }
}
