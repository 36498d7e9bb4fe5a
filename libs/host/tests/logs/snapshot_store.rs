use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard},
};

use bytes::Bytes;
use tollgate_host::{
    cache::CacheStore,
    metrics::Labels,
    snapshot::{Pace, Snapshots},
};
use tollgate_log::Unavailable;

use crate::chaos::Chaos;

/// One service's snapshots. Its clones are other connections to them.
#[derive(Clone, Default)]
pub(crate) struct MemoryStore {
    values: Arc<Mutex<BTreeMap<String, (u64, Bytes)>>>,
    pub chaos: Chaos,
}

impl MemoryStore {
    pub(crate) fn values(&self) -> MutexGuard<'_, BTreeMap<String, (u64, Bytes)>> {
        self.values.lock().unwrap()
    }

    pub(crate) fn snapshots(&self, service: &'static str) -> Snapshots<Self> {
        let pace = Pace {
            busy_events: 12,
            idle_events: 1,
            bytes_an_event: u64::MAX,
        };
        Snapshots::new(
            self.clone(),
            pace,
            Labels {
                service,
                partition: 0,
            },
            "test",
        )
    }
}

impl CacheStore for MemoryStore {
    fn max_bytes(&self) -> usize {
        4000
    }

    async fn get(&self, key: &str) -> Result<Option<(u64, Bytes)>, Unavailable> {
        self.chaos.read().await?;
        Ok(self.values().get(key).cloned())
    }

    async fn put(
        &self,
        key: &str,
        value: Bytes,
        revision: Option<u64>,
    ) -> Result<bool, Unavailable> {
        let snapshot_store = self.clone();
        let key = key.to_owned();
        let store = move || {
            let mut values = snapshot_store.values();
            let held = values.get(&key).map_or(0, |(revision, _)| *revision);
            let is_current = revision.is_none_or(|revision| revision == held);
            values.extend(is_current.then(|| (key.clone(), (held + 1, value.clone()))));
            is_current
        };
        self.chaos.fate().play(store).await
    }
}
