//! Finds, among the hosts that the settings name, one that takes a connection.

use std::{
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use tokio::{task::JoinHandle, time::timeout};
use tokio_postgres::{
    Client, Config,
    config::{SslMode, TargetSessionAttrs},
    error::SqlState,
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    settings::{Host, Settings, unusable},
    tls,
};
use crate::error::{Error, describe};

const CONNECT_TIMEOUT_S: u64 = 5;
/// So that a firewall does not forget a connection whose statement takes long.
const KEEPALIVE_AFTER: Duration = Duration::from_secs(30);
/// The settings that the driver reads as `psql` does.
const FOR_DRIVER: [&str; 10] = [
    "user",
    "dbname",
    "options",
    "channel_binding",
    "sslnegotiation",
    "load_balance_hosts",
    "tcp_user_timeout",
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
];

/// One host, and the way to connect to it.
pub(super) struct Server {
    config: Config,
    tls: MakeRustlsConnect,
}

/// The task that carries a client's messages. Dropping it closes the socket, which rolls back any transaction.
pub(super) struct Connection(JoinHandle<()>);

impl Server {
    /// If no host will do, the error is the first one's.
    pub(super) async fn find(settings: &Settings) -> Result<(Self, Client, Connection), Error> {
        let (mode, tls) = tls::connector(settings).map_err(unusable)?;
        let patience_s = settings
            .number("connect_timeout")?
            .filter(|seconds| *seconds > 0);
        let patience = Duration::from_secs(patience_s.map_or(CONNECT_TIMEOUT_S, u64::from));
        let mut hosts = settings.hosts()?;
        if settings.get("load_balance_hosts") == Some("random") {
            let order = RandomState::new();
            hosts.sort_by_key(|host| order.hash_one(host));
        }
        let mut first_error = None;
        for host in hosts {
            let mut config = config(settings, &host)?;
            config.ssl_mode(if host.is_socket() {
                SslMode::Disable
            } else {
                mode
            });
            // This is for each of a name's addresses, so that a dead one leaves time for the next.
            config.connect_timeout(patience / 2);
            let mut server = Self {
                config,
                tls: tls.clone(),
            };
            let error = match timeout(patience, server.connect_first()).await {
                Ok(Ok((client, connection))) => return Ok((server, client, connection)),
                Ok(Err(error)) => error.into(),
                Err(_) => Error::Unreachable(format!("no answer in {} s", patience.as_secs())),
            };
            first_error.get_or_insert(error);
        }
        Err(first_error.expect("there is always a host"))
    }

    pub(super) async fn connect_again(
        &self,
    ) -> Result<(Client, Connection), tokio_postgres::Error> {
        let mut config = self.config.clone();
        // That check is a statement, which a busy pooler would hold back.
        config.target_session_attrs(TargetSessionAttrs::Any);
        self.connect(&config).await
    }

    /// Under `prefer`, `psql` tries again without TLS if the handshake fails or `pg_hba.conf` refuses it.
    async fn connect_first(&mut self) -> Result<(Client, Connection), tokio_postgres::Error> {
        let error = match self.connect(&self.config).await {
            Ok(connected) => return Ok(connected),
            Err(error) => error,
        };
        let is_another_cause = error
            .code()
            .is_some_and(|code| *code != SqlState::INVALID_AUTHORIZATION_SPECIFICATION);
        if is_another_cause || self.config.get_ssl_mode() != SslMode::Prefer {
            return Err(error);
        }
        self.config.ssl_mode(SslMode::Disable);
        self.connect(&self.config).await.or(Err(error))
    }

    async fn connect(
        &self,
        config: &Config,
    ) -> Result<(Client, Connection), tokio_postgres::Error> {
        let (client, connection) = config.connect(self.tls.clone()).await?;
        // Whoever uses the client next learns why the connection ended.
        let task = tokio::spawn(async move { drop(connection.await) });
        Ok((client, Connection(task)))
    }
}

fn config(settings: &Settings, host: &Host) -> Result<Config, Error> {
    let pairs = FOR_DRIVER.iter().filter_map(|key| {
        let value = settings.get(key)?.replace('\\', r"\\").replace('\'', r"\'");
        Some(format!("{key}='{value}' "))
    });
    let mut config: Config = String::from_iter(pairs)
        .parse()
        .map_err(|error| unusable(describe(&error)))?;
    config
        .host(&host.name)
        .port(host.port)
        .application_name(settings.application_name());
    if let Some(address) = host.address {
        config.hostaddr(address);
    }
    if let Some(password) = settings.password(host) {
        config.password(password);
    }
    if settings.get("keepalives_idle").is_none() {
        config.keepalives_idle(KEEPALIVE_AFTER);
    }
    if let Some(count) = settings
        .number("keepalives_count")?
        .or(settings.number("keepalives_retries")?)
    {
        config.keepalives_retries(count);
    }
    config.target_session_attrs(match settings.get("target_session_attrs") {
        None | Some("any" | "prefer-standby") => TargetSessionAttrs::Any,
        Some("read-write" | "primary") => TargetSessionAttrs::ReadWrite,
        Some("read-only" | "standby") => TargetSessionAttrs::ReadOnly,
        Some(_) => {
            return Err(unusable(
                "target_session_attrs is any, read-write, read-only, primary, standby or prefer-standby",
            ));
        }
    });
    Ok(config)
}

impl Connection {
    pub(super) async fn ended(&mut self) {
        let _ = (&mut self.0).await;
    }

    pub(super) fn close(&self) {
        self.0.abort();
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.close();
    }
}
