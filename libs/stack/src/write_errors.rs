//! Restarts the private NATS after a write error, such as a full disk's. From 2.14, the stream that met the error
//! takes no more writes until then.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use nix::sys::statvfs::statvfs;
use serde_json::Value;
use tokio::time::sleep;
use tollgate_log::{Broker, TIMEOUT};

use crate::child::Restarter;

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// So that a disk which goes on failing leaves the server some time to answer reads.
const PAUSE_AFTER_RESTART: Duration = Duration::from_secs(5);
/// Room for a few commits of the largest size. With less, the restart would be in vain.
const MIN_FREE_BYTES: u128 = 4 << 20;

/// `system` is logged in to the server's system account, and `store` is the folder of its streams.
pub(crate) async fn restart_after_them(system: Broker, store: PathBuf, nats: Restarter) {
    loop {
        sleep(POLL_INTERVAL).await;
        if has_room(&store)
            && let Some(error) = write_error(&system).await
        {
            tracing::warn!("{error}; restarting NATS, since its disk has room");
            nats.restart();
            sleep(PAUSE_AFTER_RESTART).await;
        }
    }
}

/// The server is asked, since its log is on the disk that was full.
async fn write_error(system: &Broker) -> Option<String> {
    let asking = (system.client()).request("$SYS.REQ.SERVER.PING.HEALTHZ", "".into());
    let reply = system.with_timeout(TIMEOUT, asking).await.ok()?.ok()?;
    let health: Value = serde_json::from_slice(&reply.payload).ok()?;
    let error = health["data"]["error"].as_str()?;
    error.contains("write error").then(|| error.into())
}

fn has_room(store: &Path) -> bool {
    statvfs(store).is_ok_and(|disk| {
        u128::from(disk.blocks_available()) * u128::from(disk.fragment_size()) >= MIN_FREE_BYTES
    })
}
