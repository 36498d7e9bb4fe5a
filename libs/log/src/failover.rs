//! Leaves a NATS node that has lost its peers. It still answers pings, so the client would stay with it for good.

use std::{
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use async_nats::{Client, ConnectOptions, ReconnectToServer, connection::State};
use serde_json::Value;
use tokio::{task::JoinSet, time::sleep};

const TIMEOUT: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_secs(1);
/// A needless move, as during a long election, costs only the requests in flight, which are sent again.
const MISSES_BEFORE_MOVING: u32 = 3;

/// Whether JetStream is a cluster, as far as one client has seen.
pub(crate) struct Cluster {
    client: Client,
    /// Set once it is known to be one. Dropping the set ends the task.
    watcher: OnceLock<JoinSet<()>>,
}

impl Cluster {
    pub(crate) fn watch(client: &Client) -> Self {
        let cluster = Self {
            client: client.clone(),
            watcher: OnceLock::new(),
        };
        let server = client.server_info();
        // A leaf node that stands alone gives its own name as its cluster's.
        if (server.cluster).is_some_and(|name| !name.is_empty() && name != server.server_name) {
            cluster.start_watching();
        }
        cluster
    }

    /// A replicated stream proves a cluster, whatever the server has said.
    pub(crate) fn note_replicas(&self, replicas: usize) {
        if replicas > 1 {
            self.start_watching();
        }
    }

    pub(crate) fn is_clustered(&self) -> bool {
        self.watcher.get().is_some()
    }

    fn start_watching(&self) {
        (self.watcher)
            .get_or_init(|| JoinSet::from_iter([move_on_when_cut_off(self.client.clone())]));
    }
}

/// Left to itself, the client prefers the node that has failed it least, which may be the one that it is leaving.
pub(crate) fn in_rotation(options: ConnectOptions) -> ConnectOptions {
    let turn = AtomicUsize::new(getrandom::u32().unwrap_or_default() as usize);
    options.reconnect_to_server_callback(move |pool, last| {
        // A first connection has one try, in which only the client's own choice goes through every node.
        let has_connected = !last.server_id.is_empty();
        let next = turn
            .fetch_add(1, Ordering::Relaxed)
            .checked_rem(pool.len())
            .filter(|_| has_connected);
        std::future::ready(next.map(|next| ReconnectToServer {
            addr: pool[next].addr.clone(),
            delay: None,
        }))
    })
}

async fn move_on_when_cut_off(client: Client) {
    let mut misses = 0;
    loop {
        sleep(PAUSE).await;
        let is_cut_off =
            client.connection_state() == State::Connected && !reaches_the_leader(&client).await;
        misses = if is_cut_off { misses + 1 } else { 0 };
        if misses == MISSES_BEFORE_MOVING {
            let node = client.server_info().server_name;
            tracing::warn!(
                "the NATS node {node:?} cannot reach its cluster's leader; trying another"
            );
            // It fails only when the client has been closed.
            let _ = client.force_reconnect().await;
            misses = 0;
        }
    }
}

/// Only the cluster's leader gives account details, and it needs a majority to stay the leader.
async fn reaches_the_leader(client: &Client) -> bool {
    let Ok(Ok(reply)) =
        tokio::time::timeout(TIMEOUT, client.request("$JS.API.INFO", "".into())).await
    else {
        return false;
    };
    serde_json::from_slice::<Value>(&reply.payload)
        .is_ok_and(|details| details.get("error").is_none())
}
