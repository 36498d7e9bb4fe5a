mod tls;

use std::time::Duration;

use tokio::task::JoinHandle;
use tokio_postgres::{Client, Config};

use self::tls::Tls;
use crate::error::{Error, describe};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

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
}

impl Drop for Database {
    /// So that a transaction left half done is rolled back now, and its locks let go.
    fn drop(&mut self) {
        self.connection.abort();
    }
}
