//! The gateway: checks events, removes duplicates and appends to the input log. It is that log's only writer.

mod body;
mod partitions;
mod problem;
mod publish;
mod reads;
mod routes;
mod status;
mod writer;

use std::{io, sync::Arc};

use axum::serve::ListenerExt;
use tokio::{
    net::TcpListener,
    sync::{Semaphore, mpsc},
};
use tollgate_runtime::{Broker, LogError, Names, Partition, control::Control};

use crate::partitions::Writers;

pub struct Settings {
    /// Where new worlds may be placed. Empty means anywhere.
    pub partitions: Vec<Partition>,
    /// Becomes the root key's token.
    pub token: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Log(#[from] LogError),
    #[error("the gateway has no key to let anyone in with; set TOLLGATE_TOKEN to a long random string")]
    NoKey,
    #[error("cannot serve HTTP: {0}")]
    Http(#[from] io::Error),
}

/// What every request shares.
struct Gateway {
    broker: Broker,
    control: Control,
    names: Names,
    writers: Writers,
    placements: Vec<Partition>,
    /// A permit for each byte of request that may be held at once.
    memory: Semaphore,
}

/// Serves until `shutdown` resolves and the requests in hand are answered, or until a log cannot be trusted.
pub async fn serve(
    broker: Broker,
    listener: TcpListener,
    settings: Settings,
    shutdown: impl Future<Output = ()> + Send + 'static,
) -> Result<(), Error> {
    let control = Control::open(&broker, &settings.partitions).await?;
    match &settings.token {
        Some(token) => control.set_root_token(token).await?,
        None if !control.keys().is_empty() => {}
        None => return Err(Error::NoKey),
    }
    let names = Names::open(&broker).await.map_err(LogError::from)?;
    let (failed, mut failures) = mpsc::unbounded_channel();
    let gateway = Arc::new(Gateway {
        writers: Writers::new(broker.clone(), names.clone(), failed),
        memory: Semaphore::new(body::MOST_BYTES_HELD),
        placements: settings.partitions,
        broker,
        control,
        names,
    });
    // Any other partition's writer starts when a request first needs it.
    let following = gateway.control.follow(|partition| {
        if gateway.placements.is_empty() || gateway.placements.contains(&partition) {
            gateway.writers.start(partition);
        }
    });
    tracing::info!("listening on http://{}", listener.local_addr()?);
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let serving = axum::serve(listener, routes::router(gateway.clone())).with_graceful_shutdown(shutdown);
    tokio::select! {
        served = serving => Ok(served?),
        halt = following => Err(LogError::from(halt).into()),
        Some(failure) = failures.recv() => Err(Error::Log(failure)),
    }
}
