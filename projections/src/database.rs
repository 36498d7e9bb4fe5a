mod tls;

use std::time::Duration;

use tokio::task::JoinHandle;
use tokio_postgres::{Client, Config};
use tollgate_log::{Halt, LogError, Unavailable};

use self::tls::Tls;

refinery::embed_migrations!("tables");

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// "tollgate" in ASCII.
const MIGRATION_LOCK: i64 = 0x746f_6c6c_6761_7465;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Postgres: {}", describe(.0))]
    Postgres(#[from] tokio_postgres::Error),
    #[error("Postgres: {0}")]
    Unreachable(String),
    /// Trying again cannot help.
    #[error("{0}")]
    Unusable(String),
    #[error("cannot write the export: {0}")]
    Write(#[from] std::io::Error),
    #[error(transparent)]
    Log(#[from] LogError),
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        Self::Log(halt.into())
    }
}

impl From<Unavailable> for Error {
    fn from(cause: Unavailable) -> Self {
        Self::Log(cause.into())
    }
}

/// The driver's own message is only a category, such as "db error".
fn describe(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(
        || error.to_string(),
        |cause| format!("{error}: {}", describe(cause)),
    )
}

pub struct Database {
    pub client: Client,
    connection: JoinHandle<()>,
}

impl Database {
    pub async fn connect(url: &str) -> Result<Self, Error> {
        // The URL may hold a password, so no message repeats it.
        let unusable = |why| Error::Unusable(format!("the database URL cannot be used: {why}"));
        let (tls, url) = Tls::take_from(url);
        let (mode, connector) = tls.connector().map_err(unusable)?;
        let mut config: Config = url.parse().map_err(|error| unusable(describe(&error)))?;
        config.application_name("tollgate");
        if tls.names_a_mode() {
            config.ssl_mode(mode);
        }
        let connected = tokio::time::timeout(CONNECT_TIMEOUT, config.connect(connector)).await;
        let (client, connection) =
            connected.map_err(|_| Error::Unreachable("no answer in 5 s".into()))??;
        // Whoever uses the client next learns why the connection ended.
        let connection = tokio::spawn(async move { drop(connection.await) });
        client
            .batch_execute("SET TIME ZONE 'UTC'; SET search_path = tollgate_store")
            .await?;
        Ok(Self { client, connection })
    }

    /// Returns when the connection has ended.
    pub(crate) async fn lost(&mut self) -> Error {
        let _ = (&mut self.connection).await;
        Error::Unreachable("the connection was lost".into())
    }

    /// Empties the projections, which the projector then makes again from the logs.
    pub async fn start_over(&mut self) -> Result<(), Error> {
        self.migrate().await?;
        Ok(self
            .client
            .batch_execute("CALL tollgate_store.start_over()")
            .await?)
    }

    pub(crate) async fn migrate(&mut self) -> Result<(), Error> {
        let encoding: String = self
            .client
            .query_one("SHOW server_encoding", &[])
            .await?
            .try_get(0)?;
        if encoding != "UTF8" {
            return Err(Error::Unusable(format!(
                "the database's encoding is {encoding}, and ids need UTF8"
            )));
        }
        // refinery takes no lock of its own. This one ends with the connection if anything fails.
        self.client
            .execute("SELECT pg_advisory_lock($1)", &[&MIGRATION_LOCK])
            .await?;
        let prepare =
            "SET client_min_messages = warning; CREATE SCHEMA IF NOT EXISTS tollgate_store";
        self.client.batch_execute(prepare).await?;
        let migrated = migrations::runner()
            .set_grouped(true)
            .run_async(&mut self.client)
            .await;
        migrated.map_err(|error| match error.kind() {
            refinery::error::Kind::MissingVersion(_)
            | refinery::error::Kind::DivergentVersion(..) => Error::Unusable(format!(
                "the database was made by a newer or a different build: {error}"
            )),
            _ => Error::Unreachable(format!("cannot migrate: {}", describe(&error))),
        })?;
        self.client
            .execute("SELECT pg_advisory_unlock($1)", &[&MIGRATION_LOCK])
            .await?;
        Ok(())
    }
}

impl Drop for Database {
    /// So that a transaction left half done is rolled back now, and its locks let go.
    fn drop(&mut self) {
        self.connection.abort();
    }
}
