//! Runs a command on the servers themselves, whether or not the services can run on them.

use std::net::Ipv4Addr;

use anyhow::{Result, anyhow};
use tollgate_log::Broker;
use tollgate_stack::{Options, Stack};

use crate::{connection::Connection, signals};

/// Gives `work` the broker, and the database's URL if one is named. With `--data` for a stack that
/// is not running, it starts that folder's servers for as long as `work` takes.
pub(crate) async fn with<T>(
    connection: &Connection,
    work: impl AsyncFnOnce(Broker, Option<String>) -> Result<T>,
) -> Result<T> {
    let Some(data) = connection.stopped_folder() else {
        return work(connection.broker().await?, connection.named_database()).await;
    };
    let stop_requested = signals::stop_requested()?;
    let mut stack = Stack::prepare(Options {
        data: data.into(),
        listen: (Ipv4Addr::LOCALHOST, 0).into(),
        partitions: 1,
    })?;
    let working = async {
        let settings = stack.start_servers().await?;
        work(
            Broker::connect(&settings.nats_url).await?,
            Some(settings.database_url),
        )
        .await
    };
    let done = tokio::select! {
        done = working => done,
        () = stop_requested => Err(anyhow!("stopped before the end")),
    };
    let synced = stack.stop_and_sync().await;
    done.and_then(|done| synced.map(|()| done))
}
