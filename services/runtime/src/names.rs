//! Display names. They are kept in a bucket and out of the logs, so that they can be erased.

use async_nats::jetstream::{kv, stream};
use futures_util::future::try_join_all;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tollgate_events::{Id, Map};

use crate::{Broker, Unavailable, broker::TIMEOUT};

const BUCKET: &str = "TOLLGATE_NAMES";
const AT_ONCE: usize = 64;

#[derive(Clone)]
pub struct Names {
    broker: Broker,
    bucket: kv::Store,
}

impl Names {
    pub async fn open(broker: &Broker) -> Result<Self, Unavailable> {
        // The client's own way to make a bucket first asks for account details, which it cannot read from 2.9.
        let config = stream::Config {
            name: format!("KV_{BUCKET}"),
            subjects: vec![format!("$KV.{BUCKET}.>")],
            // A name that has been replaced is gone.
            max_messages_per_subject: 1,
            allow_rollup: true,
            ..stream::Config::default()
        };
        broker.create_stream(config).await?;
        let bucket = broker.jetstream.get_key_value(BUCKET).await.map_err(trouble)?;
        Ok(Self { broker: broker.clone(), bucket })
    }

    /// Sets each name, by world and player.
    pub async fn set(&self, names: &Map<(&Id, &Id), &str>) -> Result<(), Unavailable> {
        let entries: Vec<_> =
            names.iter().map(|((world, player), name)| (key(world, player), name.to_string())).collect();
        for entries in entries.chunks(AT_ONCE) {
            let puts =
                try_join_all(entries.iter().map(|(key, name)| self.bucket.put(key, name.clone().into())));
            self.broker.promptly(TIMEOUT, puts).await?.map_err(trouble)?;
        }
        Ok(())
    }

    /// The name of each world's player, in order.
    pub async fn get(&self, players: &[(&Id, &Id)]) -> Result<Vec<Option<String>>, Unavailable> {
        let mut names = Vec::with_capacity(players.len());
        for players in players.chunks(AT_ONCE) {
            let gets =
                try_join_all(players.iter().map(|(world, player)| self.bucket.get(key(world, player))));
            let found = self.broker.promptly(TIMEOUT, gets).await?.map_err(trouble)?;
            // The gateway lets in no NUL, but the bucket is open to other hands and Postgres would refuse it.
            names.extend(
                found
                    .iter()
                    .map(|name| name.as_ref().map(|name| String::from_utf8_lossy(name).replace('\0', ""))),
            );
        }
        Ok(names)
    }
}

/// Ids may hold `.`, `*`, `>` and spaces, which mean something in a subject. Keys take `=` but not `%`.
fn key(world: &Id, player: &Id) -> String {
    let escaped = |id| utf8_percent_encode(id, NON_ALPHANUMERIC);
    format!("{}.{}", escaped(world), escaped(player)).replace('%', "=")
}

fn trouble(error: impl std::fmt::Display) -> Unavailable {
    Unavailable(format!("NATS bucket {BUCKET}: {error}"))
}
