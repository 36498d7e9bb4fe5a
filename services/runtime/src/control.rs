//! The control log: which partitions there are, which one each world lives in, and the keys' hashes.

use std::{
    collections::BTreeMap,
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use tollgate_events::{Id, Map, codes, write_line};

use crate::{
    Broker, Halt, LogError, Partition, Stream,
    error::Outage,
    log::{Appended, Cursors, Log, parse_lines},
};

const POLL: Duration = Duration::from_secs(1);
/// The key that a gateway is given when it starts.
const ROOT_KEY: Id = Id::literal("root");

#[derive(Clone)]
pub struct Control {
    broker: Broker,
    log: Arc<Mutex<Log<Stream>>>,
    state: Arc<RwLock<State>>,
}

#[derive(Default)]
struct State {
    /// With how many worlds each has been given.
    partitions: BTreeMap<Partition, usize>,
    worlds: Map<Id, Partition>,
    /// By the hash of the token.
    keys: Map<String, Id>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type")]
enum ControlEvent {
    #[serde(rename = "partition.added")]
    PartitionAdded { partition: Partition },
    #[serde(rename = "world.placed")]
    WorldPlaced { world: Id, partition: Partition },
    /// It replaces any earlier token of the same key.
    #[serde(rename = "key.issued")]
    KeyIssued { key: Id, role: Role, hash: String },
}

codes! {
    pub enum Role {
        Admin = "admin",
    }
}

impl Control {
    /// Reads the control log, and adds any of `partitions` that it lacks. With none anywhere, it adds 0.
    pub async fn open(broker: &Broker, partitions: &[Partition]) -> Result<Self, LogError> {
        let log = Arc::new(Mutex::new(Log::new(broker.control_stream().await?)));
        let control = Self { broker: broker.clone(), log, state: Arc::default() };
        control.catch_up().await?;
        let first = (partitions.is_empty() && control.partitions().is_empty()).then_some(0);
        for partition in partitions.iter().copied().chain(first) {
            control.add_partition(partition).await?;
        }
        Ok(control)
    }

    pub fn partitions(&self) -> Vec<Partition> {
        self.state().partitions.keys().copied().collect()
    }

    /// `None` is only sure after [`Self::catch_up`]. A world that has a partition never moves.
    pub fn partition_of(&self, world: &Id) -> Option<Partition> {
        self.state().worlds.get(world).copied()
    }

    pub fn key_of(&self, token: &str) -> Option<Id> {
        self.state().keys.get(&hash_of(token)).cloned()
    }

    pub fn has_keys(&self) -> bool {
        !self.state().keys.is_empty()
    }

    /// Makes `token` the root key's, in place of the one before, unless it is some key's already.
    pub async fn set_root_token(&self, token: &str) -> Result<(), LogError> {
        let hash = hash_of(token);
        let issued = || ControlEvent::KeyIssued { key: ROOT_KEY, role: Role::Admin, hash: hash.clone() };
        self.change(|state| Vec::from_iter((!state.keys.contains_key(&hash)).then(issued))).await
    }

    /// Gives each world that has no partition the emptiest of `among`, or of all when that is empty.
    pub async fn place(&self, worlds: &[&Id], among: &[Partition]) -> Result<(), LogError> {
        self.change(|state| {
            let mut loads = state.partitions.clone();
            loads.retain(|partition, _| among.is_empty() || among.contains(partition));
            let unplaced = worlds.iter().filter(|world| !state.worlds.contains_key(**world));
            let placed = unplaced.filter_map(|world| {
                let (&partition, load) = loads.iter_mut().min_by_key(|(_, load)| **load)?;
                *load += 1;
                Some(ControlEvent::WorldPlaced { world: (*world).clone(), partition })
            });
            placed.collect()
        })
        .await
    }

    pub async fn catch_up(&self) -> Result<(), LogError> {
        self.change(|_| Vec::new()).await
    }

    /// Keeps up with other writers, and calls `found` once for each partition, now or when it is added.
    pub async fn follow(&self, mut found: impl FnMut(Partition)) -> Halt {
        let (mut seen, mut outage) = (Vec::new(), Outage::default());
        loop {
            for partition in self.partitions() {
                if !seen.contains(&partition) {
                    seen.push(partition);
                    found(partition);
                }
            }
            tokio::time::sleep(POLL).await;
            if let Err(halt) = outage.ride_out(self.catch_up().await).await {
                return halt;
            }
        }
    }

    async fn add_partition(&self, partition: Partition) -> Result<(), LogError> {
        let is_new = |state: &State| !state.partitions.contains_key(&partition);
        if is_new(&self.state()) {
            // The streams come first, so that whoever learns of the partition finds them.
            self.broker.create_partition(partition).await?;
            self.change(|state| {
                Vec::from_iter(is_new(state).then_some(ControlEvent::PartitionAdded { partition }))
            })
            .await?;
        }
        Ok(())
    }

    /// Appends what `decide` asks for, asking again from the log's tip until it asks for nothing.
    async fn change(&self, decide: impl Fn(&State) -> Vec<ControlEvent>) -> Result<(), LogError> {
        let mut log = self.broker.promptly(2 * crate::broker::TIMEOUT, self.log.lock()).await?;
        loop {
            log.refresh().await?;
            while let Some(commit) = log.next().await? {
                self.fold(&commit.body)?;
            }
            let mut body = Vec::new();
            decide(&self.state()).iter().for_each(|event| write_line(&mut body, event));
            if body.is_empty() {
                return Ok(());
            }
            if log.append(body.clone().into(), Cursors::new()).await? == Appended::Stored {
                return Ok(self.fold(&body)?);
            }
        }
    }

    fn fold(&self, body: &[u8]) -> Result<(), Halt> {
        let mut state = self.state.write().unwrap_or_else(PoisonError::into_inner);
        for event in parse_lines(body, serde_json::from_str) {
            match event? {
                ControlEvent::PartitionAdded { partition } => drop(state.partitions.insert(partition, 0)),
                ControlEvent::WorldPlaced { world, partition } => {
                    *state.partitions.entry(partition).or_default() += 1;
                    state.worlds.insert(world, partition);
                }
                ControlEvent::KeyIssued { key, role: Role::Admin, hash } => {
                    state.keys.retain(|_, other| *other != key);
                    state.keys.insert(hash, key);
                }
            }
        }
        Ok(())
    }

    fn state(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }
}

fn hash_of(token: &str) -> String {
    blake3::hash(token.as_bytes()).to_string()
}

/// Runs `serve` for each of `wanted`, or for every partition there is or comes to be, until one fails.
pub async fn for_each_partition<F, E>(
    broker: &Broker,
    wanted: &[Partition],
    serve: impl Fn(Partition) -> F,
) -> Result<(), E>
where
    F: Future<Output = Result<(), E>> + Send + 'static,
    E: From<LogError> + Send + 'static,
{
    let control = Control::open(broker, wanted).await?;
    let (ended, mut endings) = tokio::sync::mpsc::unbounded_channel();
    let following = control.follow(|partition| {
        if wanted.is_empty() || wanted.contains(&partition) {
            let (serving, ended) = (serve(partition), ended.clone());
            tokio::spawn(async move { ended.send(serving.await) });
        }
    });
    tokio::select! {
        halt = following => Err(LogError::from(halt).into()),
        Some(ending) = endings.recv() => ending,
    }
}
