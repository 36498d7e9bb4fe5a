//! Read-only connections to the projections.

use std::time::Duration;

use deadpool::managed::{self, Metrics, Object, PoolError, RecycleError, RecycleResult};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use tokio_postgres::{error::SqlState, types::ToSql};
use tollgate_events::{Amount, Id, Timestamp, derived::Derived};
use tollgate_projections::{Database, Error};

use crate::error::PageError;

const MAX_CONNECTIONS: usize = 8;
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(10);
const SESSION_SETTINGS: &str =
    "SET default_transaction_read_only = on; SET statement_timeout = '10s'; SET jit = off";

pub(crate) type SqlParams<'a> = [&'a (dyn ToSql + Sync)];

#[derive(Clone)]
pub(crate) struct Pool(managed::Pool<Connector>);

/// One connection, which goes back to the pool when it is dropped.
pub(crate) struct DbConnection(Object<Connector>);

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
            Ok(Ok(connection)) => Ok(DbConnection(connection)),
            Ok(Err(PoolError::Backend(error))) => Err(error.into()),
            _ => Err(PageError::unavailable(
                "every connection to Postgres is busy; try again",
            )),
        }
    }
}

impl DbConnection {
    pub(crate) fn database(&self) -> &Database {
        &self.0
    }

    /// Reads an input's derived events in UTC, since RFC 3339 cannot say old zone offsets. Then it
    /// sets the session's zone back to `zone`.
    pub(crate) async fn caused_by(
        &self,
        world: &Id,
        id: &Id,
        zone: &str,
    ) -> Result<Vec<Derived>, Error> {
        let set_zone = "SELECT set_config('TimeZone', $1, false)";
        self.0.client.execute(set_zone, &[&"UTC"]).await?;
        let events = self.0.caused_by(world, id).await?;
        self.0.client.execute(set_zone, &[&zone]).await?;
        Ok(events)
    }

    /// Rows come as JSON, where a `numeric` keeps its digits and a time is in the session's zone.
    pub(crate) async fn rows<T: DeserializeOwned>(
        &self,
        sql: &str,
        parameters: &SqlParams<'_>,
    ) -> Result<Vec<T>, PageError> {
        let query =
            format!("SELECT coalesce(json_agg(each_row), '[]')::text FROM ({sql}\n) AS each_row");
        let found =
            self.0
                .client
                .query_one(&query, parameters)
                .await
                .map_err(|error| match error.code() {
                    Some(&SqlState::UNDEFINED_TABLE) => Error::Unusable(
                        "no projector of this version has run on the database yet".into(),
                    ),
                    _ => error.into(),
                })?;
        let unreadable =
            |fault| Error::Unusable(format!("a projected row cannot be read: {fault}"));
        Ok(serde_json::from_str(found.try_get(0).map_err(Error::from)?).map_err(unreadable)?)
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
        let database = Database::connect(&self.url).await?;
        database.client.batch_execute(SESSION_SETTINGS).await?;
        Ok(database)
    }

    /// Undoes the last world's time zone, which also detects a connection that has died.
    async fn recycle(&self, database: &mut Database, _: &Metrics) -> RecycleResult<Error> {
        let reset = database.client.batch_execute("SET TIME ZONE 'UTC'").await;
        reset.map_err(|error| RecycleError::Backend(error.into()))
    }
}
